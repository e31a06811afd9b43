title: Semi-Supervised Learning
author: ""
only_build_toc_files: true
exclude_patterns: [_build, .venv, node_modules, "**.ipynb_checkpoints"]

# Give the address here, or in BOOK_REPOSITORY, and every chapter gets a Binder button.
repository:
  url: ""
  branch: main

html:
  favicon: _static/icon.svg

launch_buttons:
  notebook_interface: jupyterlab

execute:
  execute_notebooks: force
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [dollarmath, amsmath]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline]
  local_extensions:
    bookext: _ext
    crossrefs: _ext
    codelinks: _ext
    booksearch: _ext
    slides: _ext
    exercise_page: _ext
  recursive_update: true
  config:
    language: en
    numfig: false
    templates_path: [_ext/templates]
    html_use_index: false
    html_domain_indices: false
    html_context: {default_mode: auto}
    html_show_copyright: false
    html_show_search_summary: false  # summaries fetch whole pages, which fails from file://
    html_theme_options:
      navbar_persistent: []  # otherwise there are two search boxes and the phone menu stays shut
      navigation_with_keys: false  # arrow keys belong to the explorers
      footer_content_items: []
      use_fullscreen_button: false
    mathjax3_config:
      chtml: {displayAlign: left}  # centred formulas leave no room for their numbers on a phone
    myst_heading_anchors: 4
    copybutton_exclude: .gp, .go  # an example is copied without its prompts and its output
    nb_ipywidgets_js: {}  # the default loads scripts from a CDN
    nb_merge_streams: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_default_options:  # scikit-learn generates these, with links into its own manual
      exclude-members: set_fit_request, set_score_request, set_predict_request
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: code
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_rtype: false
