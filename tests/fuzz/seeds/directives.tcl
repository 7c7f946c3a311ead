# Directives for the labelled kernel in parsers.h
set_top top
set_directive_pipeline -off "top/rows" ;# a remark
set_directive_pipeline -II 2 \
    -rewind {top/columns}; set_directive_unroll -factor=4 top/columns
set_directive_array_partition -type cyclic -factor 4 -dim 2 top a
set_directive_array_reshape -type complete -dim 1 top b
set_directive_inline -off twice
set_directive_bind_op -op mul -impl dsp -latency 2 top/columns t
set_directive_interface -mode m_axi -bundle in top a
set_directive_loop_tripcount -min 1 -max 16 top/rows
set_directive_dependence -variable b -type inter -dependent false top/columns
