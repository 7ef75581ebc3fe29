version: 1
compositions: [apis]
claims: [claims]
