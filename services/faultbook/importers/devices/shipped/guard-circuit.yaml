description: >-
  A machine guard. A light curtain and an emergency stop feed both channels of a safety relay, which
  holds two contactors in series. Their mirror contacts tell the PLC when both have dropped out.
state: steady

parts:
  light_curtain:
    inputs: {supply: [off, on], field_free: [off, on]}
    outputs: {first: [off, on], second: [off, on]}
    table:
      - [off, any, off, off]
      - [on, off, off, off]
      - [on, on, on, on]
    ways:
      dirty or out of line: {weight: 16, table: [[any, any, off, off]]}
      output 1 open: {weight: 2, table: [[on, on, off, on]]}
      output 2 open: {weight: 2, table: [[on, on, on, off]]}
  safety_relay:
    inputs: {supply: [off, on], first: [off, on], second: [off, on], reset: [off, on]}
    outputs: {enable: [off, on]}
    table:
      - [on, on, on, on, on]
      - [any, any, any, any, off]
    ways:
      locked out: {weight: 9, table: [[any, any, any, any, off]]}
      welded: {weight: 1, table: [[any, any, any, any, on]]}  # its contacts have their own feed
  contactor:  # its mirror contact is closed only while the main poles are open
    inputs: {coil: [off, on], line: [off, on], mirror_in: [off, on]}
    outputs: {load: [off, on], mirror_out: [off, on]}
    table:
      - [on, on, any, on, off]
      - [off, any, on, off, on]
      - [any, any, any, off, off]
    ways:
      coil open: {weight: 4, table: [[on, any, on, off, on], [on, any, off, off, off]]}
      welded: {weight: 3, table: [[off, on, any, on, off], [off, off, any, off, off]]}
      poles burnt: {weight: 2, table: [[on, on, any, off, off]]}
      mirror contact open: {weight: 1, table: [[off, any, on, off, off]]}

nets:
  control_supply:
    {tag: IW64, unit: V, ranges: {dead: [~, 5], live: [20.4, 28.8]}, normal: live,
     cause: 24 V supply failed}
  mains: {tag: I0.5, volts: 400, normal: on, cause: Mains supply missing}
  stop_pressed:
    {tag: I0.0, settable: true, minutes: 0.5,
     warning: "Parts may move. Release the stop only if you know why it was pressed, and nobody is within reach."}
  field_free:
    {tag: I0.1, settable: true, minutes: 0.5,
     warning: "Parts may move, and the guard may not stop them. Use the test rod, never a hand."}
  reset_done: {tag: M10.0}
  enabled: {tag: I0.2}
  dropped_out: {tag: I0.3}
  motor_live: {tag: I0.4}
  fused: {description: The lower terminal of F1 against 0 V}
  curtain_1: {description: Output 1 of the light curtain at its plug, minutes: 4}
  curtain_2: {description: Output 2 of the light curtain at its plug, minutes: 4}
  channel_1: {description: The lamp for channel 1 on the safety relay, minutes: 1}
  channel_2: {description: The lamp for channel 2 on the safety relay, minutes: 1}
  mirror_link: {description: The wire between the mirror contacts of K1 and K2, volts: 24}
  pole_link:
    {description: The main terminals between K1 and K2, minutes: 15,
     warning: "400 V. Only for an electrician, with protective gear and a meter rated for it."}

components:
  F1: {part: fuse, in: control_supply, out: fused, weight: 2, cause: Guard circuit fuse blown}
  B1:
    {part: light_curtain, supply: fused, field_free: field_free, first: curtain_1,
     second: curtain_2, weight: 5, cause: Light curtain dirty or faulty}
  S1a:
    {part: nc_contact, in: curtain_1, actuator: stop_pressed, out: channel_1,
     cause: Emergency stop contact faulty}
  S1b:
    {part: nc_contact, in: curtain_2, actuator: stop_pressed, out: channel_2,
     cause: Emergency stop contact faulty}
  A1:
    {part: safety_relay, supply: fused, first: channel_1, second: channel_2, reset: reset_done,
     enable: enabled, weight: 1, cause: Safety relay faulty}
  K1:
    {part: contactor, coil: enabled, line: mains, mirror_in: fused, load: pole_link,
     mirror_out: mirror_link, weight: 2, cause: Contactor K1 faulty}
  K2:
    {part: contactor, coil: enabled, line: pole_link, mirror_in: mirror_link, load: motor_live,
     mirror_out: dropped_out, weight: 2, cause: Contactor K2 faulty}
