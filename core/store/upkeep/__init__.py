"""What keeps the store sound: backups, upgrades, repair, room on the disk, and erasing."""
