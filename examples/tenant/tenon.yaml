version: 1
compositions: [apis]
claims: [claims]
# This repository keeps all snapshots together. Drop this line in a copy.
snapshots: ../../snapshots/tenant
