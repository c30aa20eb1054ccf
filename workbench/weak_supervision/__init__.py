"""From rules to weak labels, rule weights and class shares. `step.supervise` does it all, before any kernel machine is fitted."""
