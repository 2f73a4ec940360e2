description: >-
  A direct-on-line motor starter. The start button pulls in contactor K1, whose auxiliary contact
  seals it in until the stop button or the overload relay opens the control circuit.
state: steady

nets:
  control_voltage:
    {tag: IW64, unit: V, ranges: {dead: [~, 5], live: [20, 30]}, normal: live,
     cause: Control supply failed}
  mains:
    {tag: IW66, unit: V, ranges: {dead: [~, 50], live: [360, 440]}, normal: live,
     cause: Mains supply missing}
  stop_pressed: {tag: I0.0, settable: true, minutes: 0.5}
  start_pressed: {tag: I0.1, settable: true, minutes: 0.5}
  overload_tripped: {tag: I0.2}
  pulled_in: {tag: I0.3}
  motor_current: {tag: IW68, unit: A, ranges: {stopped: [~, 0.5], running: [2, ~]}}
  wire_1: {description: The lower terminal of F1 against 0 V, minutes: 1}
  wire_2: {description: Terminal 96 of the overload relay against 0 V, minutes: 2}
  wire_3: {description: Between the stop and start buttons in their station, minutes: 5}
  wire_4: {description: Terminal A1 of K1 against 0 V, minutes: 2}
  line:
    description: The upper main terminals of K1
    minutes: 15
    warning: &live 400 V. Only for an electrician, with protective gear and a meter rated for it.
  motor_terminals: {description: The terminal box of the motor, minutes: 20, warning: *live}
  # Two contacts in parallel share a terminal, so neither one's output can be probed alone.
  through_start: {measurable: false}
  through_seal: {measurable: false}

components:
  F1: {part: fuse, in: control_voltage, out: wire_1, weight: 3, cause: Control fuse blown}
  F2:
    {part: nc_contact, in: wire_1, actuator: overload_tripped, out: wire_2,
     cause: Overload relay contact faulty}
  S0: {part: nc_contact, in: wire_2, actuator: stop_pressed, out: wire_3, cause: Stop button faulty}
  S1:
    {part: contact, in: wire_3, actuator: start_pressed, out: through_start,
     cause: Start button faulty}
  K1 seal-in:
    {part: contact, in: wire_3, actuator: pulled_in, out: through_seal,
     cause: Seal-in contact worn}
  X1:
    {part: or, in: [through_start, through_seal], out: wire_4, weight: 0.5, ways: {stuck off: 1},
     cause: Loose terminal in the control circuit}
  K1 coil: {part: coil, in: wire_4, out: pulled_in, weight: 2, cause: Contactor coil burnt out}
  F3: {part: fuse, in: mains, out: line, cause: Main fuse blown}
  K1 main:
    {part: contact, in: line, actuator: pulled_in, out: motor_terminals, weight: 2,
     cause: Main contacts burnt or welded}
  M1:
    {part: coil, in: motor_terminals, out: motor_current, ways: {stuck: 0}, cause: Motor winding open}
