version: 1
xrds: [apis]
compositions: [apis]
claims: [claims]
