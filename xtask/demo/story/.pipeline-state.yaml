position:
  level: L1
  act: null
  chapter: null
  scene: null

mob_config:
  max_rounds: 4
