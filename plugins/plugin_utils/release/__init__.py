"""What is deployed, and the steps from there to the plan."""
