# Write the CRD here.
