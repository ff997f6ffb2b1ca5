"""What a trial is: suites and their draws, cells, arms and connectors. Gives one scene."""
