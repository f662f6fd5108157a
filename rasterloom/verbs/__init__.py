"""What Rasterloom does, one module for each verb. The API and the command line share them."""
