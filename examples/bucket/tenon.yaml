version: 1
xrds: [xrd.yaml]
compositions: [composition.yaml]
claims: [claims]
