rel_vocabulary:
  feeling: [trusts, distrusts]
  power: [employs, teaches]
  knowledge: [hides_from]

entities:
  marguerite: {type: character, aliases: [Marguerite Oyelaran], introduced: L1/concept}
  teodor: {type: character, aliases: [Teodor], introduced: L1/concept}
  haldane: {type: character, aliases: [Haldane], introduced: L1/concept}
  kestrel_ridge: {type: place, aliases: [Kestrel Ridge], introduced: L1/concept}

relationships:
  - id: rel_001
    from: haldane
    to: marguerite
    rel: employs
    context: He ends her contract by telephone.
    valid_from: Act1/Ch1
    valid_to: Act1/Ch2
    confidence: high
    source: canon/timeline.md#L5
