"""The rules have moved into the Studio."""

import streamlit as st

if __name__ == "__main__":
    st.switch_page("studio/page.py")
