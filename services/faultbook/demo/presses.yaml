# The hidden truth of a simulated shop of hydraulic presses. All of it is invented.
#
# A cause shows as its symptoms, and in its tests; whoever suspects it runs the first of those.

tests:
  System pressure at the main gauge: {minutes: 2, limits: {low: 180, high: 230, unit: bar}, instructions: Read it while the ram presses on the stop blocks.}
  Pilot pressure: {minutes: 4, limits: {low: 25, unit: bar}}
  Oil level in the sight glass: {minutes: 1, outcomes: [above the mark, below the mark]}
  Oil temperature in the tank: {minutes: 1, limits: {high: 60, unit: °C}}
  Oil sample: {minutes: 10, outcomes: [clear, cloudy or foaming], warning: The oil may be hot. Wear gloves and a face shield.}
  Return filter indicator: {minutes: 1, outcomes: [green, red]}
  Suction vacuum: {minutes: 6, limits: {high: 0.2, unit: bar}}
  Pump case drain flow: {minutes: 25, limits: {high: 6, unit: l/min}, warning: Release the pressure before opening the line., instructions: Run the drain into a measuring jug for one minute at full pressure.}
  Pump noise: {minutes: 1, outcomes: [even, rattling], instructions: Listen at the tank while the ram closes.}
  Pump coupling insert: {minutes: 12, outcomes: [whole, crumbling], warning: Lock out the main motor first.}
  Relief valve tank line: {minutes: 3, outcomes: [cool, hot], instructions: Compare it with the tank wall using the infrared thermometer.}
  Ram drift in five minutes: {minutes: 8, limits: {high: 1, unit: mm}, warning: Keep out from under the ram., instructions: Stop at mid stroke and set a dial gauge against the slide.}
  Oil on the ram rod: {minutes: 2, outcomes: [dry, wet]}
  Piston bypass flow: {minutes: 30, outcomes: [none, steady stream], warning: Fit the safety block and release the pressure first.}
  Main valve manual override: {minutes: 5, outcomes: [moves freely, sticks], warning: The ram can move. Clear the die space first.}
  Main valve coil resistance: {minutes: 7, limits: {low: 17, high: 22, unit: ohm}}
  Valve plug lamp: {minutes: 2, outcomes: [lit, dark]}
  Prefill valve sound at changeover: {minutes: 3, outcomes: [one click, hiss]}
  Counterbalance setting: {minutes: 10, limits: {low: 55, unit: bar}}
  Accumulator precharge: {minutes: 18, limits: {low: 85, unit: bar}, warning: Drain the oil side before fitting the gauge.}
  Hoses and fittings: {minutes: 6, outcomes: [dry, leaking], warning: Never feel for a leak by hand. Use a piece of card.}
  Pressure on the panel against the gauge: {minutes: 3, outcomes: [agree, differ]}
  Cooling water flow: {minutes: 3, limits: {low: 20, unit: l/min}}
  Temperature drop over the cooler: {minutes: 6, limits: {low: 5, unit: K}}
  Water valve stem: {minutes: 4, outcomes: [open, shut]}
  Tank thermometer against the panel: {minutes: 3, outcomes: [agree, differ]}
  Unloading at idle: {minutes: 4, outcomes: [pressure falls, pressure stays]}
  Control voltage: {minutes: 3, limits: {low: 22, high: 27, unit: V}}
  Control fuse: {minutes: 3, outcomes: [whole, blown]}
  Overload relay flag: {minutes: 2, outcomes: [set, tripped]}
  Contactor pull-in: {minutes: 4, outcomes: [pulls in, stays out], warning: The cabinet is live. Qualified persons only.}
  Supply phases: {minutes: 6, outcomes: [all three, one missing], warning: The cabinet is live. Qualified persons only.}
  Voltage at the motor: {minutes: 8, limits: {low: 380, unit: V}, warning: The terminal box is live. Qualified persons only.}
  Motor insulation: {minutes: 25, limits: {low: 1, unit: megohm}, warning: Lock out and prove dead first.}
  Motor current: {minutes: 6, limits: {high: 58, unit: A}, warning: The cabinet is live. Qualified persons only.}
  Motor bearing vibration: {minutes: 8, limits: {high: 4.5, unit: mm/s}}
  Start button input: {minutes: 3, outcomes: [follows the button, stays off]}
  Safety relay lamps: {minutes: 1, outcomes: [both lit, one dark]}
  Emergency stop loop: {minutes: 9, outcomes: [closed, open]}
  Light curtain alignment lamp: {minutes: 1, outcomes: [steady, flashing]}
  Light curtain lenses: {minutes: 2, outcomes: [clean, smeared]}
  Rear door switch input: {minutes: 3, outcomes: [made, not made]}
  Rear door hinge play: {minutes: 2, outcomes: [firm, sagging]}
  Two-hand buttons together: {minutes: 4, outcomes: [within half a second, one lags]}
  Safety block plug: {minutes: 1, outcomes: [seated, loose]}
  Top position switch input: {minutes: 3, outcomes: [made, not made]}
  Position reading while jogging: {minutes: 5, outcomes: [smooth, jumps]}
  Cable chain wiggle test: {minutes: 10, outcomes: [signals steady, signals drop]}
  Fieldbus status lamp: {minutes: 1, outcomes: [green, red]}
  Recipe against the job card: {minutes: 4, outcomes: [matches, differs]}
  Shop air at the regulator: {minutes: 1, limits: {low: 5.5, unit: bar}}
  Air filter bowl: {minutes: 1, outcomes: [empty, full of water]}
  Feed roll surface: {minutes: 5, outcomes: [gripping, glazed], warning: Lock out the feeder first., instructions: Lift the top roll and look for a shiny band.}
  Feed length over ten strokes: {minutes: 8, outcomes: [constant, varies]}
  Feeder belt tension: {minutes: 10, outcomes: [tight, slack], warning: Lock out the feeder first.}
  Feeder drive display: {minutes: 1, outcomes: [ready, fault code]}
  Coil loop sensor: {minutes: 3, outcomes: [sees the strip, blind]}
  Strip thickness: {minutes: 4, limits: {low: 1.9, high: 2.1, unit: mm}, warning: The strip's edges are sharp.}
  Strip guide gap: {minutes: 5, outcomes: [as set, pinching]}
  Slugs in the die: {minutes: 6, outcomes: [none, packed], warning: Fit the safety block before reaching in.}
  Punch edges: {minutes: 12, outcomes: [sharp, chipped], warning: Fit the safety block before reaching in.}
  Burr height: {minutes: 4, limits: {high: 0.1, unit: mm}}
  Die clamp pressure switch: {minutes: 2, outcomes: [made, not made]}
  Die bolt torque: {minutes: 12, outcomes: [tight, loose], warning: Fit the safety block before reaching in.}
  Slide parallelism: {minutes: 30, limits: {high: 0.08, unit: mm}}
  Gib clearance: {minutes: 20, limits: {high: 0.12, unit: mm}}
  Lubricant at the gibs: {minutes: 2, outcomes: [wet, dry]}
  Strip oiler spray: {minutes: 2, outcomes: [even, patchy]}
  Cushion pressure: {minutes: 3, limits: {low: 40, unit: bar}}
  Ejector stroke: {minutes: 4, outcomes: [full, short]}
  Part sensor input: {minutes: 3, outcomes: [follows the part, stuck]}
  Tie rod nuts: {minutes: 20, outcomes: [marks aligned, turned]}
  Anchor bolts: {minutes: 10, outcomes: [tight, loose]}

causes:
  # Name: [symptoms, tests, remedy, minutes]
  Dirty light curtain lenses: [[Cycle will not start, Stops in mid cycle], [Light curtain lenses, Light curtain alignment lamp, Safety relay lamps], Clean both lenses, 10]
  Slugs packed in the die: [[Bad parts, Strip does not feed], [Slugs in the die, Burr height], Clear the die and the slug chute, 35]
  Sticking main valve spool: [[Ram slow or weak, Stops in mid cycle], [Main valve manual override, Oil sample], Strip and clean the valve, 80]
  Fouled oil cooler: [[Oil too hot], [Temperature drop over the cooler, Oil temperature in the tank], Flush the cooler, 90]
  Worn ram piston seal: [[Ram slow or weak, Ram creeps down], [Piston bypass flow, Ram drift in five minutes, System pressure at the main gauge], Fit a piston seal kit, 240]
  Tripped motor overload: [[Motor will not run], [Overload relay flag, Contactor pull-in], Let it cool and reset the relay, 20]
  Glazed feed rolls: [[Strip does not feed, Bad parts], [Feed roll surface, Feed length over ten strokes], Degrease and dress the rolls, 40]
  Low oil level: [[Loud or shaking, Oil too hot], [Oil level in the sight glass, Pump noise, Oil sample], Top up the tank, 25]
  Rear door switch out of line: [[Cycle will not start], [Rear door switch input, Safety relay lamps], Realign the switch and its key, 20]
  Relief valve held open: [[Ram slow or weak, Oil too hot], [Relief valve tank line, System pressure at the main gauge], Clean and reset the relief valve, 60]
  Broken wire in the cable chain: [[Stops in mid cycle], [Cable chain wiggle test, Position reading while jogging], Pull in a new cable, 110]
  Chipped punch: [[Bad parts], [Punch edges, Burr height], Change the punch, 70]
  Leaking counterbalance valve: [[Ram creeps down], [Counterbalance setting, Ram drift in five minutes], Change the cartridge, 65]
  Blocked suction strainer: [[Loud or shaking, Ram slow or weak], [Suction vacuum, Pump noise], Clean the strainer, 75]
  Blown control fuse: [[Motor will not run, Cycle will not start], [Control fuse, Control voltage, Contactor pull-in], Find the short and change the fuse, 25]
  Low shop air: [[Strip does not feed, Part not ejected], [Shop air at the regulator, Ejector stroke], Reset the regulator and stop the leak, 20]
  Top position switch loose: [[Cycle will not start], [Top position switch input], Set and tighten the switch, 20]
  Burnt main valve coil: [[Cycle will not start, Stops in mid cycle], [Main valve coil resistance], Change the coil, 30]
  Part sensor covered in oil: [[Part not ejected, Stops in mid cycle], [Part sensor input], Clean and teach the sensor, 12]
  Cooling water valve stuck shut: [[Oil too hot], [Water valve stem, Cooling water flow, Oil temperature in the tank], Change the water valve, 55]
  Wrong recipe loaded: [[Bad parts, Ram slow or weak], [Recipe against the job card], Load the job's recipe, 8]
  Worn main pump: [[Ram slow or weak, Oil too hot], [Pump case drain flow, System pressure at the main gauge, Pump noise], Change the pump, 300]
  Light curtain knocked askew: [[Cycle will not start], [Light curtain alignment lamp, Safety relay lamps], Realign the curtain and test it, 25]
  Slack feeder belt: [[Strip does not feed], [Feeder belt tension, Feed length over ten strokes], Tension the belt, 35]
  Prefill valve not seating: [[Ram slow or weak], [Prefill valve sound at changeover, System pressure at the main gauge], Lap the valve seat, 180]
  Burnt contactor coil: [[Motor will not run], [Contactor pull-in], Change the contactor, 40]
  Air drawn into the suction line: [[Loud or shaking], [Oil sample, Pump noise], Reseal the suction flange, 60]
  Leaking pressure hose: [[Ram slow or weak, Ram creeps down], [Hoses and fittings, Oil level in the sight glass], Change the hose, 50]
  Loose die bolts: [[Bad parts, Loud or shaking], [Die bolt torque, Burr height], Realign the die and torque the bolts, 45]
  Worn ejector seals: [[Part not ejected], [Ejector stroke], Reseal the ejector cylinder, 70]
  Sticking emergency stop contact: [[Motor will not run, Cycle will not start], [Emergency stop loop, Safety relay lamps], Change the contact block, 25]
  Blocked return filter: [[Oil too hot, Stops in mid cycle], [Return filter indicator], Change the filter element, 30]
  Blind coil loop sensor: [[Strip does not feed], [Coil loop sensor], Clean and aim the sensor, 15]
  Failing position transducer: [[Stops in mid cycle, Bad parts], [Position reading while jogging], Change and zero the transducer, 95]
  Flat accumulator: [[Loud or shaking, Ram slow or weak], [Accumulator precharge], Recharge it with nitrogen, 45]
  Worn two-hand button: [[Cycle will not start], [Two-hand buttons together], Change the button, 25]
  Strip out of tolerance: [[Bad parts, Strip does not feed], [Strip thickness], Change the coil, 40]
  Leaking rod seal: [[Ram creeps down], [Oil on the ram rod, Ram drift in five minutes], Fit a rod seal kit, 200]
  Weak control power supply: [[Stops in mid cycle], [Control voltage, Fieldbus status lamp], Change the power supply, 35]
  Crumbled pump coupling: [[Loud or shaking], [Pump coupling insert, Pump noise], Change the coupling insert, 85]
  Unloading valve stuck: [[Oil too hot], [Unloading at idle, Motor current], Clean the unloading valve, 55]
  Water in the air line: [[Part not ejected], [Air filter bowl, Ejector stroke], Drain the line and change the filter, 25]
  Lost supply phase: [[Motor will not run], [Supply phases, Overload relay flag], Change the main fuse, 30]
  Blocked strip oiler: [[Bad parts, Part not ejected], [Strip oiler spray], Clean the nozzles, 20]
  Loose valve plug: [[Stops in mid cycle, Cycle will not start], [Valve plug lamp], Fit a new plug and gasket, 15]
  Feeder drive overheated: [[Strip does not feed], [Feeder drive display], Clean the fan and reset the drive, 25]
  Low pilot pressure: [[Ram slow or weak], [Pilot pressure], Reset the pilot reducing valve, 30]
  Worn gibs: [[Bad parts, Loud or shaking], [Gib clearance, Slide parallelism], Shim and set the gibs, 210]
  Sagging rear door: [[Stops in mid cycle], [Rear door hinge play, Rear door switch input], Change the hinge, 45]
  Drifting pressure transducer: [[Ram slow or weak, Bad parts], [Pressure on the panel against the gauge], Change the transducer, 35]
  Faulty start button: [[Motor will not run], [Start button input, Contactor pull-in], Change the button, 20]
  Die clamp not locked: [[Cycle will not start], [Die clamp pressure switch], Bleed and lock the clamps, 30]
  Pinching strip guide: [[Strip does not feed], [Strip guide gap, Feed length over ten strokes], Reset the guide, 15]
  Blocked water strainer: [[Oil too hot], [Cooling water flow, Temperature drop over the cooler], Clean the water strainer, 25]
  Worn motor bearing: [[Loud or shaking], [Motor bearing vibration, Motor current], Change the motor's bearings, 260]
  Leaking die cushion: [[Bad parts, Part not ejected], [Cushion pressure], Reseal the cushion, 160]
  Loose fieldbus connector: [[Stops in mid cycle], [Fieldbus status lamp], Remake the connector, 25]
  Safety block plug loose: [[Cycle will not start], [Safety block plug, Safety relay lamps], Change the plug's latch, 15]
  Gib lubrication failed: [[Loud or shaking], [Lubricant at the gibs], Prime the lubricator, 30]
  Faulty oil temperature probe: [[Oil too hot], [Tank thermometer against the panel], Change the probe, 30]
  Earthed motor winding: [[Motor will not run], [Motor insulation, Overload relay flag], Change the motor, 360]
  Loose tie rod nut: [[Loud or shaking, Bad parts], [Tie rod nuts, Slide parallelism], Tension the tie rods, 280]
  Burnt main contacts: [[Motor will not run], [Voltage at the motor], Change the contactor, 40]
  Loose anchor bolts: [[Loud or shaking], [Anchor bolts], Tighten and grout the anchors, 120]

alarms:
  # Code: [text, the causes that mostly raise it]
  "1101": [Light curtain interrupted, [Dirty light curtain lenses, Light curtain knocked askew]]
  "1104": [Rear door open, [Rear door switch out of line, Sagging rear door]]
  "2201": [Pressure not reached, [Worn ram piston seal, Relief valve held open, Worn main pump, Prefill valve not seating, Leaking pressure hose]]
  "2210": [Oil level low, [Low oil level, Leaking pressure hose]]
  "3301": [Motor protection tripped, [Tripped motor overload, Lost supply phase, Earthed motor winding]]
  "4402": [Feed length error, [Glazed feed rolls, Slack feeder belt, Pinching strip guide, Slugs packed in the die]]
  "5501": [Fieldbus station lost, [Broken wire in the cable chain, Loose fieldbus connector, Weak control power supply]]

wordings:
  # How the crew writes each symptom in a work order.
  Cycle will not start: [Cycle will not start, press won't start cycle, no cycle start, Cycle doesn't start on two-hand]
  Stops in mid cycle: [Stops in mid cycle, stopped mid cycle, press stops mid stroke, stops mid cycle again]
  Ram slow or weak: [Ram slow, ram very slow on the way down, Ram weak and slow, slow ram / no force]
  Ram creeps down: [Ram creeps down, ram creeping down overnight, ram drifts down]
  Oil too hot: [Oil too hot, hyd oil hot, Oil temp too high, hydraulic oil overheating]
  Motor will not run: [Motor will not run, main motor won't run, motor dead]
  Strip does not feed: [Strip does not feed, strip not feeding, Feeder slips on strip, no strip feed]
  Bad parts: [Bad parts, parts bad at QC, Burr on parts, scrap parts]
  Part not ejected: [Part not ejected, part stuck in die, parts not ejecting]
  Loud or shaking: [Loud noise, press loud and shaking, loud knocking noise, Shaking badly]
