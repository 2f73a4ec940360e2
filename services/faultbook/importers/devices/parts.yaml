# The shop-floor parts that every device file can use, written as a file's own parts are.

contact:  # normally open
  inputs: {in: [off, on], actuator: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, on, on]
    - [any, any, off]

nc_contact:  # normally closed
  inputs: {in: [off, on], actuator: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, off, on]
    - [any, any, off]

coil: &follows
  inputs: {in: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [off, off]
    - [on, on]

fuse: *follows

wire: *follows

valve:  # 3/2, closed at rest
  inputs: {in: [off, on], pilot: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, on, on]
    - [any, any, off]

valve_5_2:  # spring return: b has pressure at rest, a when piloted
  inputs: {in: [off, on], pilot: [off, on]}
  outputs: {a: [off, on], b: [off, on]}
  table:
    - [off, any, off, off]
    - [on, on, on, off]
    - [on, off, off, on]

cylinder:  # double acting: with pressure on both sides or neither, it may be anywhere
  inputs: {extend: [off, on], retract: [off, on]}
  outputs: {position: [retracted, between, extended]}
  table:
    - [on, off, extended]
    - [off, on, retracted]
    - [any, any, any]

spring_cylinder:
  inputs: {extend: [off, on]}
  outputs: {position: [retracted, between, extended]}
  table:
    - [on, extended]
    - [off, retracted]
