name: shop
keys:
  - wiki:661ca520f4acfb63
