"""What any program needs: arrays, files, progress, threads and processes."""
