description: >-
  A direct-on-line motor starter. The start button pulls in contactor K1, whose auxiliary contact
  seals it in until the stop button or the overload relay opens the control circuit.
state: steady

nets:
  control_voltage: {tag: IW64, unit: V, ranges: {dead: [~, 5], live: [20, 30]}}
  mains: {tag: IW66, unit: V, ranges: {dead: [~, 50], live: [360, 440]}}
  stop_pressed: {tag: I0.0}
  start_pressed: {tag: I0.1}
  overload_tripped: {tag: I0.2}
  pulled_in: {tag: I0.3}
  motor_current: {tag: IW68, unit: A, ranges: {stopped: [~, 0.5], running: [2, ~]}}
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
    {part: or, in: [through_start, through_seal], out: wire_4, weight: 0.5,
     cause: Loose terminal in the control circuit}
  K1 coil: {part: coil, in: wire_4, out: pulled_in, weight: 2, cause: Contactor coil burnt out}
  F3: {part: fuse, in: mains, out: line, cause: Main fuse blown}
  K1 main:
    {part: contact, in: line, actuator: pulled_in, out: motor_terminals, weight: 2,
     cause: Main contacts burnt or welded}
  M1: {part: coil, in: motor_terminals, out: motor_current, cause: Motor winding open}
