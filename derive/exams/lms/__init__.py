"""An exam's versions as a quiz for a learning management system."""
