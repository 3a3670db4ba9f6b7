#!/bin/sh
# Launches a cubin's kernel in a process of its own: the other side of the benchmark `kernels`.
# usage: launch-once.sh FLAGMATRIX CUBIN KERNEL BLOCKS THREADS PARAMS
set -eu
exec "$1" worker -- "setup . 'grid $4 1 1
block $5 1 1
' $6" "$3" "$2"
