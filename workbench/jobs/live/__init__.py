"""The live loop: a resident worker refits a project after every edit, and reports what it finds as it goes."""
