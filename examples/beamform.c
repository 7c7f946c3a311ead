/* The power that a line of sensors receives from each direction, for the Merlin compiler.
 * beamform_ds_config.json gives the options of the auto{} placeholders. */
#define BEAMS 48
#define FRAMES 96
#define SENSORS 64

#pragma ACCEL kernel
void beamform(double frames[FRAMES][SENSORS], double cosines[BEAMS][SENSORS],
              double sines[BEAMS][SENSORS], double power[BEAMS]) {
#pragma ACCEL PIPELINE auto{__PIPE__L0}
#pragma ACCEL TILE FACTOR=auto{__TILE__L0}
#pragma ACCEL PARALLEL FACTOR=auto{__PARA__L0}
    for (int beam = 0; beam < BEAMS; beam++) {
        double total = 0;
#pragma ACCEL PIPELINE auto{__PIPE__L1}
#pragma ACCEL PARALLEL reduction=total FACTOR=auto{__PARA__L1}
        for (int frame = 0; frame < FRAMES; frame++) {
            double real = 0, imaginary = 0;
#pragma ACCEL PARALLEL FACTOR=auto{__PARA__L2}
            for (int sensor = 0; sensor < SENSORS; sensor++) {
                real += frames[frame][sensor] * cosines[beam][sensor];
                imaginary += frames[frame][sensor] * sines[beam][sensor];
            }
            total += real * real + imaginary * imaginary;
        }
        power[beam] = total / FRAMES;
    }
}
