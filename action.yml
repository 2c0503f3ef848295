name: vkrmv
description: Gate a command on its use of GPU memory, and publish the verdict

inputs:
  run:
    description: The command, as a bash script. All its Vulkan processes are captured
    required: true
  budget:
    description: The budget file, relative to the working directory
    required: true
  baseline:
    description: A good capture, or a folder of them. Each failure then says what differs from it
    default: ''
  simulate:
    description: A simulated AMD GPU to run on, such as steam-deck. Empty uses the machine's driver
    default: ''
  vram:
    description: The simulated GPU's VRAM, such as 2GiB, if not its own
    default: ''
  working-directory:
    description: Where the command runs
    default: .
  artifact:
    description: The name of the artifact. auto makes one that is unique, and empty uploads nothing
    default: auto
  upload-captures:
    description: When the artifact has the captures too, one of never, on-failure and always
    default: on-failure
  install-packages:
    description: Whether to install what the build needs, lavapipe and Xvfb, with apt
    default: 'true'

outputs:
  folder:
    description: The folder with captures/, junit.xml and summary.md
    value: ${{ steps.install.outputs.folder }}
  junit:
    description: The JUnit file
    value: ${{ steps.install.outputs.junit }}
  artifact:
    description: The name of the artifact
    value: ${{ steps.install.outputs.artifact }}

# Inputs reach the script through the environment, so that no shell expands them on the way.
runs:
  using: composite
  steps:
    - name: Install vkrmv
      id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
      env:
        INPUT_INSTALL_PACKAGES: ${{ inputs.install-packages }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
    - name: Run the command
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SIMULATE: ${{ inputs.simulate }}
        INPUT_VRAM: ${{ inputs.vram }}
        INPUT_UPLOAD_CAPTURES: ${{ inputs.upload-captures }}
        RESULTS: ${{ steps.install.outputs.folder }}
        UPLOAD: ${{ steps.install.outputs.upload }}
    - name: Upload the results
      if: always() && steps.install.outputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.upload }}
