site_name: hairpin
site_description: A racing-game kit for Python
use_directory_urls: false # so that the built pages also open as plain files
exclude_docs: |
  /hooks.py
  __pycache__/
hooks: [docs/hooks.py]

theme:
  name: material
  font: false # nothing is fetched from outside the site
  icon:
    logo: material/flag-checkered
  features: [navigation.tabs, navigation.sections, navigation.indexes, navigation.footer, content.code.copy]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: { permalink: true, toc_depth: 3 }
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: ["docs/hooks.py:RuntimeDocstrings"]
            inherited_members: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true

nav:
  - Home: index.md
  - Tutorials:
      - Make a game: first-game.md
      - Teach or study: first-experiment.md
      - Do research: first-study.md
  - Guides:
      - Playing:
          - playground.md
          - controls.md
          - overlays.md
          - panels.md
      - Games:
          - scripts.md
          - triggers.md
          - making-a-game.md
          - handing-it-out.md
      - Simulating:
          - world.md
          - contact.md
          - slipstream.md
          - your-engine.md
          - other-languages.md
      - Cars:
          - cars.md
          - arcade.md
          - car-settings.md
          - tyres.md
          - appearance.md
          - models.md
      - Tracks:
          - tracks.md
          - looks.md
          - track-files.md
          - map-files.md
          - levels.md
          - editor.md
      - Racing:
          - racing.md
          - drivers.md
          - own-driver.md
          - racing-line.md
          - network.md
          - network-client.md
      - Measuring:
          - records.md
          - proving-ground.md
          - sweeps.md
          - learning.md
          - saving.md
  - Lessons:
      - lessons/README.md
      - lessons/01_speed.md
      - lessons/02_spring.md
      - lessons/03_gears.md
      - lessons/04_drag.md
      - lessons/05_weight.md
      - lessons/06_grip.md
      - lessons/07_drift.md
      - lessons/08_timestep.md
      - lessons/09_timing.md
      - lessons/10_line.md
  - Reference:
      - reference/README.md
      - reference/world.md
      - reference/cars.md
      - reference/settings.md
      - reference/tracks.md
      - reference/racing.md
      - reference/records.md
      - reference/measuring.md
      - reference/games.md
      - reference/drawing.md
      - reference/network.md
      - reference/gym.md
      - reference/commands.md
  - Performance: performance.md
  - Internals:
      - architecture.md
      - adding-a-part.md
