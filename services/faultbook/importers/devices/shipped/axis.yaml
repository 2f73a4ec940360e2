description: >-
  An axis that travels between two end positions, such as a slide, a door or a probe arm. It has a
  command for each end, and a sensor at each end.
state: steady

parts:
  drive:  # with both commands or neither, it may be anywhere
    inputs: {to_work: [off, on], to_home: [off, on]}
    outputs: {position: [home, between, work]}
    table:
      - [on, off, work]
      - [off, on, home]
      - [any, any, any]
    ways:
      stuck at home: {weight: 3, table: [[any, any, home]]}
      stuck at work: {weight: 3, table: [[any, any, work]]}
      stuck halfway: {weight: 4, table: [[any, any, between]]}

nets:
  to_work: {settable: true, description: The command to the working position}
  to_home: {settable: true, description: The command to the home position}
  at_work: {description: The PLC input from the sensor at the working end, minutes: 0.5}
  at_home: {description: The PLC input from the sensor at the home end, minutes: 0.5}
  driven_to_work: {description: The lamp on the valve or relay that drives it to work, minutes: 1}
  driven_home: {description: The lamp on the valve or relay that drives it home, minutes: 1}
  position: {description: Look where the axis really stands, minutes: 1}

components:
  Y1: {part: coil, in: to_work, out: driven_to_work, cause: Axis valve to work faulty}
  Y2: {part: coil, in: to_home, out: driven_home, cause: Axis valve to home faulty}
  Axis:
    {part: drive, to_work: driven_to_work, to_home: driven_home, position: position, weight: 2,
     cause: Axis jammed}
  B1:
    {part: sensor, in: position, detects: work, out: at_work, weight: 3,
     cause: Axis work sensor moved or faulty}
  B2:
    {part: sensor, in: position, detects: home, out: at_home, weight: 3,
     cause: Axis home sensor moved or faulty}
