"""Agents: networks, scripts, human limits, pools and their files."""
