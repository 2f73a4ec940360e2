description: The main motor's starter on a simulated press, while somebody holds the start button.
state: steady

nets:
  control_voltage: {tag: IW64, unit: V, ranges: {dead: [~, 5], live: [20, 30]}}
  emergency_stop: {tag: I0.0}
  start_pressed: {tag: I0.1}
  armed: {tag: I0.2}
  pulled_in: {tag: I0.3}
  mains: {tag: I0.4}
  turning: {tag: I0.5}

components:
  F1: {part: fuse, in: control_voltage, out: wire_1, cause: Blown control fuse}
  S0: {part: nc_contact, in: wire_1, actuator: emergency_stop, out: armed, cause: Sticking emergency stop contact}
  F2: {part: fuse, in: armed, out: wire_2, weight: 3, cause: Tripped motor overload}
  S1: {part: contact, in: wire_2, actuator: start_pressed, out: wire_3, cause: Faulty start button}
  K1 coil: {part: coil, in: wire_3, out: pulled_in, cause: Burnt contactor coil}
  F3: {part: fuse, in: mains, out: line, cause: Lost supply phase}
  K1 main: {part: contact, in: line, actuator: pulled_in, out: motor_terminals, weight: 0.3, cause: Burnt main contacts}
  M1: {part: coil, in: motor_terminals, out: turning, cause: Earthed motor winding}
