# Who is what to whom, and from when. A row holds from `valid_from` up to, but not at, `valid_to`.
rel_vocabulary:
  family: [parent_of, sibling_of, married_to, related_to, heir_of]
  feeling: [loves, trusts, distrusts, fears, resents, friend_of]
  power: [employs, serves, protects, opposes, threatens, owes, investigates, killed]
  knowledge: [knows_secret_of, hides_from, deceives, suspects, poses_as]
  place: [lives_at, works_at, owns, member_of]

entities: {}

relationships: []
