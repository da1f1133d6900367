"""What people read: the page, the workbook and exports, all built from the marts."""
