# rackinsert run --suite examples/parts/suite.yaml --controller tactile --trials 20
extends: contact
connectors: [hdmi.yaml]  # relative to this file
