"""The frozen records that the store, the wire and the SDK all share."""
