"""The pools on Ray, and a run as a Ray job. Ray is imported only once there is work."""
