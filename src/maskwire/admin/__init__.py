"""/mask/*, /metrics, the restore file and the dashboard."""
