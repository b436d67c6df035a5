name: __global__
keys:
  - wiki:1661119c80a23a70
  - label:__global__
