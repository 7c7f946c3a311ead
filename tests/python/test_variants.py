"""The header against PyTorch for every variant, on random weights and generated kernels.

It needs `make -C tools library build/progsg-convert`.
"""

import itertools
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
import numpy as np
import torch

from bridge import dataset, exports, progsg
from bridge.converter import convert
from commands import options, runs
from data import labels
from networks import comparison
from networks.config import VARIANTS, Config, Part
from networks.encoders import Encoder, normalise
from networks.inputs import Shelf
from networks.network import load_any_checkpoint, load_checkpoint, save_checkpoint

SHIPPED = Path(__file__).resolve().parents[2] / "weights" / "progsg-fast.safetensors"
MERLIN = """\
void smooth(float row[24]) {
#pragma ACCEL parallel factor=auto{PARA}
    for (int j = 1; j < 24; j++) row[j] = (row[j] + row[j - 1]) / 2;
}
#pragma ACCEL kernel
void blur(float image[20][24], float sums[20]) {
#pragma ACCEL pipeline auto{PIPE}
#pragma ACCEL tile factor=auto{TILE}
    for (int i = 0; i < 20; i++) {
        if (sums[i] > 0) smooth(image[i]);
        for (int j = 0; j < 24; j++) sums[i] += image[i][j];
    }
    smooth(image[0]);
}
"""
VITIS = """\
void turn(int in[8][8], int out[8][8]) {
    int kept[8][8];
#pragma HLS array_partition variable=kept type=cyclic factor=auto{BANKS} dim=1
    for (int i = 0; i < 64; i++) kept[i / 8][i % 8] = in[i / 8][i % 8];
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) {
#pragma HLS unroll factor=auto{PARA}
            out[i][j] = 3 * kept[j][i];
        }
}
"""
# Short chunks and a short reach make several vectors of chunks, and an exchange that skips some.
SMALL = ["chunk=16", "reach=1", "joint_layers=3", "queries=5", "width=32", "heads=2", "layers=1"]
FORMS = list(itertools.product(VARIANTS, ("false", "true"), ("false", "true")))


def make_group(text, target, keys):
    source = labels.Source(Path("kernel.c"), text.encode())
    designs = [labels.Design(key, 0, 1) for key in keys]
    return dataset.build(labels.gather("test", "kernel", labels.Setting(target), [source], designs))


def setUpModule():
    global GROUPS
    torch.set_num_threads(1)
    GROUPS = [
        make_group(MERLIN, "merlin-2020.2", ["", "PARA-3.PIPE-flatten", "PIPE-off.TILE-4"]),
        make_group(VITIS, "vitis-2021.1", ["BANKS-2.PARA-2", "BANKS-4.PARA-8"]),
    ]


def shelve(config):
    slots = [exports.design_slots(group) for group in GROUPS]
    return Shelf(config, [group.graph for group in GROUPS], slots)


@torch.no_grad()
def states_and_attention(encoder, batch):
    """The attention is that of each chunk's summary, on the positions after it."""
    config, shares = encoder.config, []
    first = config.queries if config.has(Part.QUERIES) else 0

    def watch(layer, inputs):
        projected = layer.project(normalise(inputs[0])).unflatten(2, (3, layer.heads, -1))
        scores = (projected[:, first, None, 0] * projected[:, :, 1]).sum(-1)
        shares.append((scores * projected.shape[-1] ** -0.5).softmax(1).mean(2)[:, first + 1 :])

    for layer in encoder.layers if config.has(Part.SOURCE) else ():
        layer.source.register_forward_pre_hook(watch)
    return encoder.states(batch, tokens=True), sum(shares) / config.joint_layers


class Parity(unittest.TestCase):
    def convert(self, dimensions):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        save_checkpoint(comparison.random_network(dimensions), folder / "net.safetensors")
        blob = convert(folder / "net.safetensors", folder / "net.bin", "--float")
        return load_any_checkpoint(folder / "net.safetensors"), blob

    def assert_close(self, found, wanted):
        np.testing.assert_allclose(found, wanted, atol=comparison.FLOAT_TOLERANCE, equal_nan=False)

    def check_estimates(self, network, model, groups):
        for group in groups:
            gap = comparison.estimate_difference(network, model, group, np.arange(len(group.keys)))
            self.assertLess(gap, comparison.FLOAT_TOLERANCE)

    def check_embeddings(self, network, model):
        config, group = network.config, GROUPS[0]
        batch = shelve(config).batch([0], [1])
        states, attention = states_and_attention(network.encoder, batch)
        with exports.open_space(group.sources[0], group.setting) as space:
            seen = progsg.Estimator(model, space).embeddings(group.keys[1])
        if config.has(Part.GRAPH):
            self.assert_close(seen.graph, states.graph[0])
            self.assert_close(seen.nodes[-len(states.nodes) :], states.nodes)
        if config.has(Part.SOURCE):
            used, words = batch.text.words != config.blank, [*config.token_words, ""]
            words = [(*words, *config.extra_words)[word] for word in batch.text.words[used]]
            self.assertEqual([token.word for token in seen.tokens], words)
            self.assert_close(seen.source, states.source[0])
            self.assert_close([t.embedding for t in seen.tokens], states.tokens[:, 1:][used])
            self.assert_close([t.attention for t in seen.tokens], attention[used])
        rows = [states.rows(batch)]
        if not config.decoders:
            network.readout.register_forward_pre_hook(lambda _, inputs: rows.append(inputs[0]))
            comparison.estimate_difference(network, model, group, np.array([1]))
        self.assert_close(seen.design, rows[-1].flatten(0, -2).mean(0))

    def test_every_variant_under_both_switches(self):
        for variant, pragmas, decoders in FORMS:
            form = [f"variant={variant}", f"pragmas={pragmas}", f"decoders={decoders}"]
            with self.subTest(form=form):
                network, blob = self.convert([*SMALL, *form])
                self.check_estimates(network, progsg.Model(blob), GROUPS)
                self.check_estimates(network, progsg.Model(blob, portable=True), GROUPS[1:])
                self.check_embeddings(network, progsg.Model(blob))

    def test_progsg_at_the_papers_size(self):
        sizes = ["encoder_width=512", "encoder_hidden=2048", "encoder_heads=8", "graph_layers=8"]
        sizes += ["joint_layers=6", "decoder_width=512", "decoder_layers=5"]
        network, blob = self.convert([*sizes, "pragmas=true", "decoders=true"])
        self.check_estimates(network, progsg.Model(blob), GROUPS[1:])


class Batches(unittest.TestCase):
    def config(self, variant):
        return Config.for_library(("merlin-2020.2",), variant=variant, pragmas=True, chunk=16)

    @torch.no_grad()
    def test_programs_in_a_batch_stay_apart(self):
        chosen = [(1, 1), (0, 2), (1, 0), (0, 2)]
        for variant in VARIANTS:
            encoder, shelf = Encoder(self.config(variant)), shelve(self.config(variant))
            alone = [encoder(shelf.batch([program], [design])) for program, design in chosen]
            together = encoder(shelf.batch(*zip(*chosen, strict=True)))
            torch.testing.assert_close(together, torch.cat(alone), atol=1e-5, rtol=0, msg=variant)
            self.assertFalse(torch.equal(alone[0], alone[2]), variant)

    def test_nothing_waits_for_the_device(self):
        """The meta device has shapes and no values, so any read of one fails."""
        for variant in VARIANTS:
            config = self.config(variant)
            batch = Shelf(config, [group.graph for group in GROUPS], device="meta").batch([1, 0])
            rows = sum(len(group.fixed) for group in GROUPS)
            self.assertEqual(Encoder(config).to("meta")(batch).shape, (rows, 96))

    @torch.no_grad()
    def test_unimodal_queries_ignore_the_text(self):
        encoder, shelf = Encoder(self.config("morph3")), shelve(self.config("morph3"))
        batch = shelf.batch([0], [0])
        crossed = replace(batch, text=shelf.batch([1], [0]).text)
        for unimodal in (False, True):
            found = [encoder.states(b, unimodal=unimodal).queries for b in (batch, crossed)]
            self.assertEqual(torch.equal(*found), unimodal)

    def test_a_paper_form_starts_from_the_default(self):
        default = load_checkpoint(SHIPPED)
        arguments = options.parse(
            options.add_training, "--variant morph3 --pragmas --decoders", encoders=SHIPPED
        )
        encoder = runs.new_network(arguments, labels.TARGETS).encoder
        for name in ("token_words", "graph.0.project.weight", "joint.1.source.up.weight"):
            self.assertTrue(
                torch.equal(encoder.get_parameter(name), default.encoder.get_parameter(name))
            )


if __name__ == "__main__":
    unittest.main()
