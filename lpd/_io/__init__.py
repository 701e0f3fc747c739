"""Pictures, drawing, files and addresses. Each module is imported only by what needs it."""
