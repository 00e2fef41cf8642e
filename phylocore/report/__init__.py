"""Results for people and for other tools: findings, the report and exports."""
