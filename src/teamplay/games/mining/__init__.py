"""Coop mining: iron pays one miner, gold needs two."""
