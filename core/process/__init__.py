"""Other programs as children that see little and never outlive us."""

from allheard.core.process.child import Child, Finished, OutputTooLarge, run, spawn
from allheard.core.process.environment import environment, find_program
from allheard.core.process.failures import exit_fault, not_installed, starting
from allheard.core.process.guard import private_folder
