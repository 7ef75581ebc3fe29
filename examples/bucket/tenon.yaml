version: 1
xrds: [xrd.yaml]
compositions: [composition.yaml]
claims: [claims]
# This repository keeps all snapshots together. Drop this line in a copy.
snapshots: ../../snapshots/bucket
