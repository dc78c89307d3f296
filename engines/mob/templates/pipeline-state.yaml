# Where this story stands. mob keeps your comments and any keys that you add.
position:
  level: L1  # L1 concept, L2 arc, L3 act, L4 chapter, L5 scene
  act: null
  chapter: null
  scene: null
mode: mob
canon_version: 0
max_context_tokens: 60000

# More files or folders for the editors to read at every level.
context_manifest: []

# Each editor can also take a `model` of its own.
agents:
  plot_analyst: {active: true}
  character_specialist: {active: true}
  depth_partner: {active: true}
  continuity_agent: {active: true}
  prose_crafter: {active: true}

mob_config:
  max_rounds: 3
  diminishing_return_threshold: 0
  budget_cap_usd: null  # for one review, report or question
  keep_report: false  # true has ticks keep report.html current
