#!/bin/bash
if python3 -m unittest discover --verbose --start-directory /tests; then reward=1; else reward=0; fi
echo "$reward" > /logs/verifier/reward.txt
