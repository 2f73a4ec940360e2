# The shop-floor parts that every device file can use, written as a file's own parts are.

contact:  # normally open
  inputs: {in: [off, on], actuator: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, on, on]
    - [any, any, off]
  ways:
    open: {weight: 7, table: [[any, any, off]]}
    welded: {weight: 2, table: [[on, any, on]]}
    burnt: {weight: 1, table: [[on, on, any]]}

nc_contact:  # normally closed
  inputs: {in: [off, on], actuator: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, off, on]
    - [any, any, off]
  ways:
    open: {weight: 7, table: [[any, any, off]]}
    welded: {weight: 2, table: [[on, any, on]]}
    burnt: {weight: 1, table: [[on, off, any]]}

coil: &follows
  inputs: {in: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [off, off]
    - [on, on]
  ways:
    open: {weight: 9, table: [[any, off]]}
    stuck: {weight: 1, table: [[any, on]]}

fuse:
  <<: *follows
  ways:
    blown: {weight: 1, table: [[any, off]]}

wire:
  <<: *follows
  ways:
    open: {weight: 15, table: [[any, off]]}
    loose: {weight: 4, table: [[on, any]]}
    shorted: {weight: 1, table: [[any, on]]}  # to a live wire

hose:  # or a pipe, a filter or a regulator
  <<: *follows
  ways:
    blocked: {weight: 1, table: [[any, off]]}
    leaking: {weight: 2, table: [[on, any]]}

valve:  # 3/2, closed at rest
  inputs: {in: [off, on], pilot: [off, on]}
  outputs: {out: [off, on]}
  table:
    - [on, on, on]
    - [any, any, off]
  ways:
    stuck closed: {weight: 5, table: [[any, any, off]]}
    stuck open: {weight: 3, table: [[on, any, on]]}
    leaking: {weight: 2, table: [[on, off, any]]}

valve_5_2:  # spring return: b has pressure at rest, a when piloted
  inputs: {in: [off, on], pilot: [off, on]}
  outputs: {a: [off, on], b: [off, on]}
  table:
    - [off, any, off, off]
    - [on, on, on, off]
    - [on, off, off, on]
  ways:
    stuck at rest: {weight: 5, table: [[on, any, off, on]]}
    stuck over: {weight: 3, table: [[on, any, on, off]]}
    leaking: {weight: 2, table: [[on, on, on, any], [on, off, any, on]]}

cylinder:  # double acting: with pressure on both sides or neither, it may be anywhere
  inputs: {extend: [off, on], retract: [off, on]}
  outputs: {position: [retracted, between, extended]}
  table:
    - [on, off, extended]
    - [off, on, retracted]
    - [any, any, any]
  ways:
    stuck retracted: {weight: 3, table: [[any, any, retracted]]}
    stuck extended: {weight: 2, table: [[any, any, extended]]}
    stuck halfway: {weight: 2, table: [[any, any, between]]}
    leaking: {weight: 3, table: [[on, off, between], [off, on, between]]}

spring_cylinder:
  inputs: {extend: [off, on]}
  outputs: {position: [retracted, between, extended]}
  table:
    - [on, extended]
    - [off, retracted]
  ways:
    stuck retracted: {weight: 3, table: [[any, retracted]]}
    stuck extended: {weight: 2, table: [[any, extended]]}
    stuck halfway: {weight: 2, table: [[any, between]]}
    leaking: {weight: 3, table: [[on, between]]}
