"""The prediction: trained models that combine all the evidence on contacts and harmful mutants."""
