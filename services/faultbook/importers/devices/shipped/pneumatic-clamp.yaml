description: >-
  A double-acting clamp cylinder on a solenoid valve with spring return, with a reed switch at each
  end of its stroke and a pressure switch after the regulator.
state: steady

nets:
  air_supply:
    {tag: IW80, unit: bar, ranges: {low: [~, 4], ok: [4, ~]}, normal: ok, cause: Air supply low}
  clamp_command: {tag: Q4.0, volts: 24, settable: true}
  pressure_ok: {tag: I4.0}
  clamped: {tag: I4.1}
  released: {tag: I4.2}
  regulated: {description: The gauge on the regulator, minutes: 1}
  coil_voltage: {description: The plug of the valve's solenoid, minutes: 3}
  cap_end:
    description: A gauge on the cap end of the cylinder
    minutes: 10
    warning: &pressure Let the air out before you open a line. The clamp may move.
  rod_end: {description: A gauge on the rod end of the cylinder, minutes: 10, warning: *pressure}
  rod: {description: Look where the clamp really stands, minutes: 1}
  armature: {measurable: false}

components:
  R1: {part: hose, in: air_supply, out: regulated, cause: Filter regulator blocked}
  B0: {part: sensor, in: regulated, detects: on, out: pressure_ok, cause: Pressure switch faulty}
  F1: {part: fuse, in: clamp_command, out: coil_voltage, cause: Output fuse blown}
  Y1: {part: coil, in: coil_voltage, out: armature, weight: 2, cause: Solenoid coil burnt out}
  V1:
    {part: valve_5_2, in: regulated, pilot: armature, a: cap_end, b: rod_end, weight: 2,
     cause: Valve spool sticking}
  C1:
    {part: cylinder, extend: cap_end, retract: rod_end, position: rod,
     cause: Clamp cylinder jammed or leaking}
  B1:
    {part: sensor, in: rod, detects: extended, out: clamped, weight: 3,
     cause: Clamped switch moved or dead}
  B2:
    {part: sensor, in: rod, detects: retracted, out: released, weight: 3,
     cause: Released switch moved or dead}
