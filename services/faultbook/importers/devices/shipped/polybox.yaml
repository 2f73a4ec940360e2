description: Davis's polybox, with three multipliers and two adders.
state: steady

nets:
  a: &factor {integer: [-100, 100]}
  b: *factor
  c: *factor
  d: *factor
  e: *factor

components:
  M1: {part: multiplier, in: [a, c], out: x}
  M2: {part: multiplier, in: [b, d], out: y}
  M3: {part: multiplier, in: [c, e], out: z}
  A1: {part: adder, in: [x, y], out: f}
  A2: {part: adder, in: [y, z], out: g}
