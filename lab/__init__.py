"""Real hosts and a real Kubernetes node on one machine. No role knows of it."""
