"""Pictures of results, and reports. No widgets."""
