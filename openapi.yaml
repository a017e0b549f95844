openapi: 3.1.0
info:
  title: synthscore
  description: Scores whether inorganic compositions and organic precursors can be made, and screens for porous cages
  license:
    name: MIT
    identifier: MIT
  version: 0.2.0
servers:
- url: .
paths:
  /healthz:
    get:
      tags:
      - service
      summary: Whether the process answers
      operationId: healthz
      responses:
        '200':
          description: It does.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - service
      summary: Metrics for Prometheus
      operationId: metrics
      responses:
        '200':
          description: The text exposition format.
          content:
            text/plain:
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /readyz:
    get:
      tags:
      - service
      summary: Whether the service can take work
      operationId: readyz
      responses:
        '200':
          description: The models are loaded and the database answers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /v1/drawing:
    get:
      tags:
      - scoring
      summary: Draw a molecule
      operationId: drawing
      parameters:
      - name: smiles
        in: query
        description: The structure. Give just one of `smiles`, `cas`, `name` and `molecule`.
        required: false
        schema:
          type: string
        example: NCCN
      - name: cas
        in: query
        description: A CAS Registry Number, such as 50-78-2.
        required: false
        schema:
          type: string
      - name: name
        in: query
        description: A name, such as aspirin.
        required: false
        schema:
          type: string
      - name: molecule
        in: query
        description: A SMILES if it reads as one, else a CAS number, else a name.
        required: false
        schema:
          type: string
      - name: explain
        in: query
        description: |-
          A molecule model's id. Atoms that make the molecule harder in its view are shaded red, and
          those that make it easier blue.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The structure that would be scored, of up to 250 atoms, with stereo wedges.
          content:
            image/svg+xml:
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/evaluate:
    post:
      tags:
      - labels
      summary: Measure a model on a labelled file
      operationId: evaluate
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/EvaluationForm'
        required: true
      responses:
        '200':
          description: The model's figures beside its baselines'.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/explore:
    post:
      tags:
      - scoring
      summary: Rank the stoichiometries of a chemical system
      operationId: explore
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SystemRequest'
        required: true
      responses:
        '200':
          description: The best first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SystemAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List the jobs
      operationId: list_jobs
      parameters:
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobList'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/cages:
    post:
      tags:
      - jobs
      summary: Build the cages of given pairs
      operationId: submit_cages
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeated key gives the first job.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CagesJob'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadForm'
        required: true
      responses:
        '202':
          description: The job is safely stored.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/compositions:
    post:
      tags:
      - jobs
      summary: Score many compositions
      operationId: submit_compositions
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeated key gives the first job.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompositionsJob'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadForm'
        required: true
      responses:
        '202':
          description: The job is safely stored.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/screening:
    post:
      tags:
      - jobs
      summary: Screen precursor pairs
      operationId: submit_screening
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeated key gives the first job.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScreeningJob'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadForm'
        required: true
      responses:
        '202':
          description: The job is safely stored.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/smiles:
    post:
      tags:
      - jobs
      summary: Score many molecules
      operationId: submit_smiles
      parameters:
      - name: Idempotency-Key
        in: header
        description: A repeated key gives the first job.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SmilesJob'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadForm'
        required: true
      responses:
        '202':
          description: The job is safely stored.
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Get a job
      operationId: get_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The job as it is now.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - jobs
      summary: Delete a job with its input and results
      operationId: delete_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/cages/{row}/structure:
    get:
      tags:
      - cages
      summary: Get a built cage's structure
      operationId: structure
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: row
        in: path
        description: The result's `rank` or `row`.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: format
        in: query
        description: By default mol.
        required: false
        schema:
          type: string
          enum:
          - mol
          - sdf
          - xyz
      responses:
        '200':
          description: A MOL, SDF or XYZ file.
          content:
            text/plain:
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel a job
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The job. One that had ended stays as it was.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/events:
    get:
      tags:
      - jobs
      summary: Follow a job's progress
      operationId: job_events
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Server-sent events, each with the job as its data. The stream ends with the job, or else with an event named `error` that holds a problem.
          content:
            text/event-stream: {}
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/order:
    get:
      tags:
      - jobs
      summary: Read the distinct precursors that a screening's results need
      description: With a filter, it lists those of the cages that pass it.
      operationId: order
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      - name: label
        in: query
        description: Only the cages with this label
        required: false
        schema:
          type: string
          enum:
          - persistent
          - undetermined
          - collapsed
      - name: min_cavity
        in: query
        description: Only the cages with at least this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: max_cavity
        in: query
        description: Only the cages with at most this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: sort
        in: query
        description: Order the rows by their cages
        required: false
        schema:
          type: string
          enum:
          - cavity
          - -cavity
          - label
      responses:
        '200':
          description: A page; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OrderPage'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/pool:
    post:
      tags:
      - labels
      summary: Make a pool of a job's molecules
      operationId: pool_of_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/JobPoolOptions'
        required: true
      responses:
        '201':
          description: The pool. It outlives the job.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewPool'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/precursors:
    get:
      tags:
      - jobs
      summary: Read a screening's report on each input row
      operationId: precursors
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      responses:
        '200':
          description: A page; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrecursorPage'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/results:
    get:
      tags:
      - jobs
      summary: Read a job's results
      description: Cages can be read as they finish. Other results are whole, or else a 409.
      operationId: results
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      - name: label
        in: query
        description: Only the cages with this label
        required: false
        schema:
          type: string
          enum:
          - persistent
          - undetermined
          - collapsed
      - name: min_cavity
        in: query
        description: Only the cages with at least this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: max_cavity
        in: query
        description: Only the cages with at most this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: sort
        in: query
        description: Order the rows by their cages
        required: false
        schema:
          type: string
          enum:
          - cavity
          - -cavity
          - label
      responses:
        '200':
          description: A page; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResultPage'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/tried:
    get:
      tags:
      - jobs
      summary: Read every cage that a screening's goal has built, whether or not it meets the goal
      operationId: tried
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      - name: label
        in: query
        description: Only the cages with this label
        required: false
        schema:
          type: string
          enum:
          - persistent
          - undetermined
          - collapsed
      - name: min_cavity
        in: query
        description: Only the cages with at least this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: max_cavity
        in: query
        description: Only the cages with at most this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: sort
        in: query
        description: Order the rows by their cages
        required: false
        schema:
          type: string
          enum:
          - cavity
          - -cavity
          - label
      responses:
        '200':
          description: A page; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ResultPage'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/weigh-out:
    get:
      tags:
      - jobs
      summary: Read what to weigh out for each cage of a screening or a cages job
      operationId: weigh_out
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: millimoles
        in: query
        description: Of each cage; by default 0.1.
        required: false
        schema:
          type: number
          format: double
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      - name: label
        in: query
        description: Only the cages with this label
        required: false
        schema:
          type: string
          enum:
          - persistent
          - undetermined
          - collapsed
      - name: min_cavity
        in: query
        description: Only the cages with at least this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: max_cavity
        in: query
        description: Only the cages with at most this cavity diameter, in Å
        required: false
        schema:
          type: number
          format: double
      - name: sort
        in: query
        description: Order the rows by their cages
        required: false
        schema:
          type: string
          enum:
          - cavity
          - -cavity
          - label
      responses:
        '200':
          description: A page; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WeighOutPage'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels:
    get:
      tags:
      - labels
      summary: List or export the labels
      operationId: list_labels
      parameters:
      - name: labeller
        in: query
        description: Only this labeller's answers.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: The most rows in the page; by default 1,000.
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the page before.
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: Stream every row as one file, instead of a page.
        required: false
        schema:
          type: string
          enum:
          - csv
          - ndjson
          - parquet
          - xlsx
          - sdf
      responses:
        '200':
          description: A page, newest first; with `format`, a file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelList'
            '*/*':
              schema:
                type: string
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - labels
      summary: Store an answer
      description: |-
        The question is "Can you make 1 g of this compound in under 5 steps?". An answer replaces the
        same labeller's earlier one on that structure.
      operationId: add_label
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewLabel'
        required: true
      responses:
        '201':
          description: The label is safely stored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Label'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels/agreement:
    get:
      tags:
      - labels
      summary: See how far the labellers agree
      operationId: agreement
      responses:
        '200':
          description: Over all the stored labels.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Agreement'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels/pools:
    get:
      tags:
      - labels
      summary: List the pools
      operationId: list_pools
      responses:
        '200':
          description: The newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PoolList'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - labels
      summary: Make a pool of a list or of files
      operationId: upload_pool
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PoolRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadForm'
        required: true
      responses:
        '201':
          description: The pool, and what was left out of it.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewPool'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels/pools/{id}:
    delete:
      tags:
      - labels
      summary: Delete a pool
      operationId: delete_pool
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: It is gone, and its labels stay.
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels/pools/{id}/next:
    get:
      tags:
      - labels
      summary: Draw the next molecule to label
      operationId: next_question
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: labeller
        in: query
        description: Whose answers count. Case does not matter.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: A random molecule that this labeller has not answered.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Question'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/labels/{id}:
    delete:
      tags:
      - labels
      summary: Withdraw one of your own answers
      operationId: delete_label
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      - name: labeller
        in: query
        description: Whose answers count. Case does not matter.
        required: true
        schema:
          type: string
      responses:
        '204':
          description: It is gone. Another labeller's label is a 404, and stays.
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models:
    get:
      tags:
      - scoring
      summary: List the models
      operationId: list_models
      responses:
        '200':
          description: Each model's card.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - labels
      summary: Train a model on the stored labels or on a file
      description: |-
        The answer comes when the model is served, which can take minutes. Training goes on if the
        client leaves. Each replica trains one model at a time.
      operationId: train_model
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainingRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TrainingForm'
        required: true
      responses:
        '201':
          description: The model's card, and its held-out figures beside the default's.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Training'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/pores:
    post:
      tags:
      - cages
      summary: Measure a structure's cavity and windows
      operationId: pores
      requestBody:
        description: An XYZ, MOL, MOL2 or PDB file, under any content type.
        content:
          application/octet-stream:
            schema:
              type: string
        required: true
      responses:
        '200':
          description: Diameters in Å.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Pores'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/recipe:
    post:
      tags:
      - scoring
      summary: Suggest precursors, masses and a firing temperature for a composition
      operationId: recipe
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PlanRequest'
        required: true
      responses:
        '200':
          description: The likeliest recipe first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/score/composition:
    get:
      tags:
      - scoring
      summary: Score a composition, from the query
      operationId: get_composition
      parameters:
      - name: formula
        in: query
        required: true
        schema:
          type: string
        example: LiFePO4
      - name: model
        in: query
        description: The model's id; by default synthnn-plus or mpscore-general.
        required: false
        schema:
          type: string
      - name: threshold
        in: query
        description: The cut between the two verdicts, from 0 to 1; by default the model's own.
        required: false
        schema:
          type: number
          format: double
      - name: include
        in: query
        description: Extra fields, with commas between.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The score.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompositionAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - scoring
      summary: Score a composition
      operationId: score_composition
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompositionRequest'
        required: true
      responses:
        '200':
          description: The score.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompositionAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/score/composition/batch:
    post:
      tags:
      - scoring
      summary: Score a batch of compositions
      operationId: score_compositions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FormulaList'
        required: true
      responses:
        '200':
          description: One result for each input, in order.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CompositionBatch'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/score/smiles:
    get:
      tags:
      - scoring
      summary: Score a molecule, from the query
      operationId: get_smiles
      parameters:
      - name: smiles
        in: query
        description: The structure. Give just one of `smiles`, `cas`, `name` and `molecule`.
        required: false
        schema:
          type: string
        example: NCCN
      - name: cas
        in: query
        description: A CAS Registry Number, such as 50-78-2.
        required: false
        schema:
          type: string
      - name: name
        in: query
        description: A name, such as aspirin.
        required: false
        schema:
          type: string
      - name: molecule
        in: query
        description: A SMILES if it reads as one, else a CAS number, else a name.
        required: false
        schema:
          type: string
      - name: model
        in: query
        description: The model's id; by default synthnn-plus or mpscore-general.
        required: false
        schema:
          type: string
      - name: threshold
        in: query
        description: The cut between the two verdicts, from 0 to 1; by default the model's own.
        required: false
        schema:
          type: number
          format: double
      - name: include
        in: query
        description: Extra fields, with commas between.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The score.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MoleculeAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - scoring
      summary: Score a molecule
      operationId: score_smiles
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SmilesRequest'
        required: true
      responses:
        '200':
          description: The score.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MoleculeAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/score/smiles/batch:
    post:
      tags:
      - scoring
      summary: Score a batch of molecules
      operationId: score_smiles_batch
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SmilesList'
        required: true
      responses:
        '200':
          description: One result for each input, in order.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MoleculeBatch'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/substitute:
    post:
      tags:
      - scoring
      summary: Rank substitutions in a compound
      operationId: substitute
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SubstitutionRequest'
        required: true
      responses:
        '200':
          description: The most synthesizable first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubstitutionAnswer'
        default:
          description: A problem.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Agreement:
      type: object
      required:
      - molecules
      - disputed
      - labellers
      - pairs
      properties:
        molecules:
          type: integer
          description: Distinct structures with any answer.
          minimum: 0
        disputed:
          type: integer
          description: Structures with both a yes and a no.
          minimum: 0
        labellers:
          type: array
          items:
            $ref: '#/components/schemas/Labeller'
          description: The one with the most answers first.
        pairs:
          type: array
          items:
            $ref: '#/components/schemas/LabellerPair'
          description: Every two of the first 100 labellers who have said yes or no to the same structure.
    Alternative:
      type: object
      description: One of the topologies that `auto` compared. It has either its figures or an `error`.
      required:
      - topology
      - formula
      properties:
        topology:
          $ref: '#/components/schemas/Topology'
        formula:
          type: string
        free_energy:
          type:
          - number
          - 'null'
          format: double
          description: The estimated free energy above the lowest topology's, in kcal/mol for each imine bond.
        label:
          oneOf:
          - $ref: '#/components/schemas/Label'
          - type: 'null'
        cavity_diameter:
          type:
          - number
          - 'null'
          format: double
        converged:
          type:
          - boolean
          - 'null'
        error:
          type:
          - string
          - 'null'
          description: Why it could not be built.
    Analogue:
      type: object
      required:
      - formula
      - relation
      - distance
      properties:
        formula:
          $ref: '#/components/schemas/Reduced'
        relation:
          $ref: '#/components/schemas/Relation'
        distance:
          type: number
          format: float
          description: The share of atoms that differ, each weighted by how unusual the change is. 0 is nearest.
    Answer:
      type: string
      enum:
      - 'yes'
      - 'no'
      - unsure
    Assessment:
      type: object
      description: What the report says of one input row.
      required:
      - warnings
      properties:
        smiles:
          type:
          - string
          - 'null'
          description: The structure after standardising, if the row could be read.
        listed:
          type:
          - boolean
          - 'null'
          description: Whether that structure is on a chemical inventory.
        name:
          type:
          - string
          - 'null'
          description: The substance that was named or, for a SMILES, the one with this structure; null if none.
        cas:
          type:
          - string
          - 'null'
          description: Its CAS Registry Number.
        role:
          oneOf:
          - $ref: '#/components/schemas/Role'
            description: Null for a row that was left out.
          - type: 'null'
        difficulty:
          type:
          - number
          - 'null'
          format: double
          description: The given difficulty, or else the model's.
        easy:
          type:
          - boolean
          - 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        error:
          oneOf:
          - $ref: '#/components/schemas/InputError'
            description: Why the row was left out.
          - type: 'null'
    Atmosphere:
      type: string
      enum:
      - air
      - O2
      - inert
      - reducing
      - N2
      - NH3
      - H2
      - CO2
    Base:
      type: object
      required:
      - name
      - mmol
      - mg
      properties:
        name:
          type: string
        mmol:
          type: number
          format: double
          description: One for each proton that the salts bring.
        mg:
          type: number
          format: double
    BuiltCage:
      allOf:
      - $ref: '#/components/schemas/CageReport'
      - type: object
        required:
        - structure
        properties:
          structure:
            type: string
            description: The URL of its molfile, from the service's root.
    BulkOptions:
      allOf:
      - $ref: '#/components/schemas/ScoreOptions'
      - type: object
        properties:
          keep:
            oneOf:
            - $ref: '#/components/schemas/Keep'
            - type: 'null'
    BulkRow_ScoredComposition:
      allOf:
      - $ref: '#/components/schemas/Standing'
      - allOf:
        - $ref: '#/components/schemas/Echo'
        - $ref: '#/components/schemas/CompositionScore'
      description: A row of a job that scores compositions or molecules.
    BulkRow_ScoredMolecule:
      allOf:
      - $ref: '#/components/schemas/Standing'
      - allOf:
        - $ref: '#/components/schemas/Echo'
        - $ref: '#/components/schemas/MoleculeScore'
      description: A row of a job that scores compositions or molecules.
    BulkSummary:
      type: object
      required:
      - scored
      - errors
      - passing
      - kept
      properties:
        scored:
          type: integer
          format: int64
          minimum: 0
        errors:
          type: integer
          format: int64
          minimum: 0
        passing:
          type: integer
          format: int64
          description: 'Rows with the good verdict: synthesizable, or easy.'
          minimum: 0
        kept:
          type: integer
          format: int64
          description: Rows in the results.
          minimum: 0
    CageOptions:
      type: object
      properties:
        effort:
          oneOf:
          - $ref: '#/components/schemas/Effort'
            description: How long to search for the best conformer; by default standard
          - type: 'null'
        topology:
          oneOf:
          - $ref: '#/components/schemas/TopologyChoice'
            description: By default Tri4Di6, or the usual topology for the precursors' groups; auto compares all that fit
          - type: 'null'
        seed:
          type:
          - integer
          - 'null'
          format: int64
          description: The seed of the conformer search; by default 0
          minimum: 0
    CageOrError:
      type: object
      description: 'What building its cage adds to a row: one of the two.'
      properties:
        cage:
          oneOf:
          - $ref: '#/components/schemas/BuiltCage'
          - type: 'null'
        error:
          oneOf:
          - $ref: '#/components/schemas/InputError'
          - type: 'null'
    CageReport:
      type: object
      description: A cage in its lowest shape, or in a typical folded one if it is floppy. Lengths are in ångströms.
      required:
      - label
      - cavity_diameter
      - max_diameter
      - windows
      - energy
      - formula
      - mass
      - topology
      - force_field
      - converged
      - isomer
      - warnings
      properties:
        label:
          $ref: '#/components/schemas/Label'
        cavity_diameter:
          type: number
          format: double
          description: |-
            The largest sphere at the centre of mass that touches no atom. It is negative where the
            centre lies inside an atom.
        cavity_spread:
          type: number
          format: double
          description: |-
            The largest cavity less the smallest, among the low-energy shapes that independent searches
            found, or among a floppy cage's folded shapes. Results stored by release 0.1.0 lack it.
        max_diameter:
          type: number
          format: double
        windows:
          type: array
          items:
            type: number
            format: double
          description: Window diameters, largest first.
        alpha:
          type:
          - number
          - 'null'
          format: double
          description: The mean difference between windows, over `max_diameter`. Null for a collapsed cage.
        energy:
          type: number
          format: double
          description: |-
            In kcal/mol, in the published force field and a vacuum. It compares only
            with other shapes of the same cage.
        formula:
          type: string
        mass:
          type: number
          format: double
          description: In g/mol.
        topology:
          $ref: '#/components/schemas/Topology'
        force_field:
          $ref: '#/components/schemas/FieldKind'
        converged:
          type: boolean
          description: Whether independent searches found this same shape.
        isomer:
          $ref: '#/components/schemas/Isomer'
        alternatives:
          type: array
          items:
            $ref: '#/components/schemas/Alternative'
          description: |-
            With the topology `auto`, every topology that fits: this cage's, and then the others from
            the lowest in free energy.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    CageResult:
      allOf:
      - $ref: '#/components/schemas/PairRow'
      - $ref: '#/components/schemas/CageOrError'
      description: A row of a cages job. Its two parts are stored apart, and joined when it is read.
    CageSummary:
      type: object
      required:
      - built
      - errors
      - persistent
      - undetermined
      - collapsed
      properties:
        built:
          type: integer
          format: int64
          minimum: 0
        errors:
          type: integer
          format: int64
          minimum: 0
        persistent:
          type: integer
          format: int64
          minimum: 0
        undetermined:
          type: integer
          format: int64
          minimum: 0
        collapsed:
          type: integer
          format: int64
          minimum: 0
        persistent_share:
          type:
          - number
          - 'null'
          format: double
          description: Of the cages that were built.
        cavity:
          oneOf:
          - $ref: '#/components/schemas/Spread'
            description: The cavity diameters of the persistent cages, in Å.
          - type: 'null'
    CagesJob:
      allOf:
      - $ref: '#/components/schemas/CageOptions'
      - $ref: '#/components/schemas/Notification'
      - type: object
        required:
        - pairs
        properties:
          pairs:
            type: array
            items:
              $ref: '#/components/schemas/Pair'
    Card:
      type: object
      required:
      - id
      - recipe
      - description
      - threshold
      - training_data
      - domain
      - credit
      - evaluation
      - metrics
      - by_threshold
      properties:
        id:
          type: string
        recipe:
          type: string
          description: How the model is built, which decides how its weights are read.
        description:
          type: string
        threshold:
          type: number
          format: double
          description: The default cut between the two verdicts; for `ehull`, between stable and not, in eV/atom.
        training_data:
          type: string
        domain:
          type: string
          description: The inputs that the model was trained for.
        credit:
          type: array
          items:
            type: string
          description: Who made the data and the method, and on what terms.
        evaluation:
          type: string
          description: How `metrics` and `by_threshold` were measured.
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        by_threshold:
          type: array
          items:
            $ref: '#/components/schemas/OperatingPoint'
    ChargeBalance:
      type: object
      required:
      - oxidation_states
      - mixed_valence
      - strictly_balanced
      properties:
        balanced:
          type:
          - boolean
          - 'null'
          description: |-
            Whether oxidation states that can occur together, mixed valence included, make the formula
            neutral. Null for an alloy, an intermetallic or a pure element, where the test does not apply.
        oxidation_states:
          type: array
          items:
            $ref: '#/components/schemas/OxidationState'
          description: The likeliest neutral assignment. An element in two states appears twice.
        mixed_valence:
          type: boolean
          description: Whether a cation is in two states.
        polyanion:
          oneOf:
          - $ref: '#/components/schemas/Polyanion'
            description: The anion with bonds between its own atoms that the balance needs, if any.
          - type: 'null'
        strictly_balanced:
          type: boolean
          description: 'The SynthNN paper''s test: neutral with one common state for each element.'
    Code:
      oneOf:
      - $ref: '#/components/schemas/InputCode'
      - $ref: '#/components/schemas/ServiceCode'
    Composition:
      type: object
      additionalProperties:
        type: number
        format: double
      propertyNames:
        type: string
    CompositionAnswer:
      allOf:
      - $ref: '#/components/schemas/ScoredComposition'
      - type: object
        required:
        - model
        properties:
          model:
            $ref: '#/components/schemas/ModelRef'
    CompositionBatch:
      type: object
      required:
      - model
      - results
      properties:
        model:
          $ref: '#/components/schemas/ModelRef'
        results:
          type: array
          items:
            $ref: '#/components/schemas/CompositionResult'
    CompositionRequest:
      allOf:
      - $ref: '#/components/schemas/ScoreOptions'
      - type: object
        required:
        - formula
        properties:
          formula:
            type: string
            example: CuSO4·5H2O
          id:
            oneOf:
            - $ref: '#/components/schemas/Id'
            - type: 'null'
    CompositionResult:
      oneOf:
      - $ref: '#/components/schemas/ScoredComposition'
      - $ref: '#/components/schemas/Refused'
    CompositionScore:
      type: object
      required:
      - formula
      - composition
      - synthesizability
      - synthesizable
      - known
      - warnings
      properties:
        formula:
          $ref: '#/components/schemas/Reduced'
          description: The reduced formula, which is what was scored.
        composition:
          $ref: '#/components/schemas/Composition'
          description: The amounts as typed.
        synthesizability:
          type: number
          format: double
          description: From 0 to 1; high is good.
        synthesizable:
          type: boolean
          description: Whether the score reaches the threshold.
        known:
          type: boolean
          description: |-
            Listed as made in the default model's training data. The list is incomplete, so `false`
            does not mean new.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        recipe:
          oneOf:
          - $ref: '#/components/schemas/Recipe'
            description: |-
              The likeliest recipe: a starting point mined from papers, and no safety assessment. Where
              there is none, the warning `no_recipe` says why.
          - type: 'null'
        charge_balance:
          oneOf:
          - $ref: '#/components/schemas/ChargeBalance'
          - type: 'null'
        ehull:
          type:
          - number
          - 'null'
          format: double
          description: Energy above the convex hull of computed phases, in eV/atom.
        decomposition:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Share'
          description: 'With `ehull`: the stable phases at this composition, each with its share of the atoms.'
        formation_energy:
          type:
          - number
          - 'null'
          format: double
          description: 'With `ehull`: the energy against the pure elements, in eV/atom.'
        energy_source:
          oneOf:
          - $ref: '#/components/schemas/EnergySource'
            description: 'With `ehull`: where the formation energy comes from.'
          - type: 'null'
        hosts:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Share'
          description: The made compounds that the composition is read as.
        analogues:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Analogue'
          description: The nearest known compositions, the nearest first.
        embedding:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
          description: The model's last hidden layer. Only vectors from one model can be compared.
    CompositionsJob:
      allOf:
      - $ref: '#/components/schemas/BulkOptions'
      - $ref: '#/components/schemas/Notification'
      - type: object
        required:
        - formulas
        properties:
          formulas:
            type: array
            items:
              $ref: '#/components/schemas/FormulaItem'
    Control:
      type: object
      properties:
        size:
          type:
          - integer
          - 'null'
          format: int64
          description: By default, as many pairs as the first model selects.
          minimum: 0
        seed:
          type:
          - integer
          - 'null'
          format: int64
          description: By default 0.
          minimum: 0
    Delivery:
      type: object
      description: How the call to a job's webhook is going.
      required:
      - delivered
      - attempts
      properties:
        delivered:
          type: boolean
        attempts:
          type: integer
          format: int64
          minimum: 0
        last_error:
          type:
          - string
          - 'null'
        gone:
          type: boolean
          description: True if the receiver answered 410, after which it is not called again.
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The time that the receiver asked for with `Retry-After`.
    Echo:
      type: object
      description: The input that a result answers.
      required:
      - input
      properties:
        row:
          type:
          - integer
          - 'null'
          format: int64
          description: In a job, the input's place, from 1.
          minimum: 0
        input:
          type: string
        id:
          oneOf:
          - $ref: '#/components/schemas/Id'
          - type: 'null'
        columns:
          type:
          - object
          - 'null'
          description: The cells of an uploaded table's row.
          additionalProperties: {}
          propertyNames:
            type: string
    Effort:
      type: string
      description: How long to search for a cage's shape.
      enum:
      - fast
      - standard
      - paper
    EnergySource:
      type: string
      description: Where a composition's formation energy comes from.
      enum:
      - computed
      - predicted
    Evaluation:
      type: object
      required:
      - figures
      - curves
      - notes
      properties:
        figures:
          type: array
          items:
            $ref: '#/components/schemas/Figure'
          description: 'For the verdict made or easy: the model''s, and then each baseline''s on the same rows.'
        curves:
          type: string
          description: Their precision-recall curves, as SVG.
        notes:
          type: array
          items:
            type: string
          description: What to know before trusting the figures.
    EvaluationForm:
      type: object
      required:
      - file
      - options
      properties:
        file:
          type: string
          format: binary
          description: A table of formulas or SMILES, with a column of labels such as `made` or `easy`.
        options:
          $ref: '#/components/schemas/EvaluationOptions'
          description: As JSON.
    EvaluationOptions:
      type: object
      required:
      - model
      properties:
        model:
          type: string
          description: The id of a composition or molecule model.
        label_column:
          type:
          - string
          - 'null'
          description: The column that says made or easy; by default it is found by its heading.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: By default the model's own.
        beta:
          type:
          - number
          - 'null'
          format: double
          description: The weight of recall against precision in F-beta; by default 0.2.
    Exclude:
      type: object
      properties:
        smarts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Leave out precursors that match any of these patterns
        elements:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Leave out precursors with any of these elements
        min_mass:
          type:
          - number
          - 'null'
          format: double
          description: Leave out precursors lighter than this, in g/mol
        max_mass:
          type:
          - number
          - 'null'
          format: double
          description: Leave out precursors heavier than this, in g/mol
    Explanation:
      type: object
      description: Atoms are numbered from 0 in the order of the answer's `smiles`; a plain `[H]` is not counted.
      required:
      - fragments
      - atom_weights
      properties:
        fragments:
          type: array
          items:
            $ref: '#/components/schemas/Fragment'
          description: The ten fragments with the largest effect, the largest first.
        atom_weights:
          type: array
          items:
            type: number
            format: float
          description: For each atom, its even share of the effect of every fragment that it is in.
    Exploration:
      type: object
      required:
      - max_coefficient
      - scored
      - sort
      - warnings
      - results
      properties:
        max_coefficient:
          type: integer
          format: int32
          description: The largest coefficient of any ratio that was scored.
          minimum: 0
        scored:
          type: integer
          description: How many distinct ratios were scored.
          minimum: 0
        sort:
          $ref: '#/components/schemas/ExploreSort'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        results:
          type: array
          items:
            $ref: '#/components/schemas/Stoichiometry'
          description: The best first.
    ExploreRequest:
      type: object
      required:
      - elements
      properties:
        elements:
          type: array
          items:
            type: string
          description: Two to six element symbols. Every result holds all of them.
          example:
          - Li
          - Fe
          - O
        max_coefficient:
          type:
          - integer
          - 'null'
          format: int32
          description: |-
            Score every ratio with coefficients up to this, in place of a search for the plausible
            ones. For two elements the default is 20.
          minimum: 0
        sort:
          oneOf:
          - $ref: '#/components/schemas/ExploreSort'
            description: By default `plausibility` in a search, and `score` where every ratio is scored.
          - type: 'null'
        limit:
          type:
          - integer
          - 'null'
          description: How many of the best to return. The default is 300.
          minimum: 0
    ExploreSort:
      type: string
      enum:
      - plausibility
      - score
    FieldKind:
      type: string
      enum:
      - MMFF94
      - UFF
    Figure:
      type: object
      description: One held-out measurement, beside the paper's own figure where it has one.
      required:
      - model
      - measure
      - value
      properties:
        model:
          type: string
        measure:
          type: string
        value:
          type: number
          format: double
        paper:
          type:
          - number
          - 'null'
          format: double
    FormulaItem:
      oneOf:
      - type: string
      - type: object
        required:
        - formula
        properties:
          formula:
            type: string
          id:
            oneOf:
            - $ref: '#/components/schemas/Id'
            - type: 'null'
    FormulaList:
      allOf:
      - $ref: '#/components/schemas/ScoreOptions'
      - type: object
        required:
        - formulas
        properties:
          formulas:
            type: array
            items:
              $ref: '#/components/schemas/FormulaItem'
    Fragment:
      type: object
      required:
      - smarts
      - radius
      - effect
      - count
      - atoms
      properties:
        smarts:
          type: string
          description: The fragment as a pattern that starts at its central atom.
        radius:
          type: integer
          format: int32
          description: How many bonds it reaches from that atom.
          minimum: 0
        effect:
          type: number
          format: double
          description: |-
            The difficulty, less what it would be if the model did not see this fragment. Positive
            means harder.
        count:
          type: integer
          description: How often the molecule has it.
          minimum: 0
        atoms:
          type: array
          items:
            type: integer
            minimum: 0
          description: The atoms of all those places.
    Goal:
      type: object
      properties:
        count:
          type:
          - integer
          - 'null'
          format: int64
          description: How many distinct persistent cages to find; by default 10
          minimum: 0
        min_cavity:
          type:
          - number
          - 'null'
          format: double
          description: The smallest cavity diameter, in Å
        max_cavity:
          type:
          - number
          - 'null'
          format: double
          description: The largest cavity diameter, in Å
        max_builds:
          type:
          - integer
          - 'null'
          format: int64
          description: The most pairs to build; by default ten for each cage asked for
          minimum: 0
    Health:
      type: object
      required:
      - status
      - version
      properties:
        status:
          type: string
        version:
          type: string
    HeldOut:
      type: object
      required:
      - rows
      - figures
      - curves
      - notes
      properties:
        rows:
          $ref: '#/components/schemas/TrainingRows'
        figures:
          type: array
          items:
            $ref: '#/components/schemas/Figure'
          description: 'For the verdict easy: the new model''s over five folds, and the default''s on the same rows.'
        curves:
          type: string
          description: Both precision-recall curves, as SVG.
        notes:
          type: array
          items:
            type: string
          description: What to know before trusting the figures.
    Hydrate:
      type: object
      required:
      - formula
      - grams
      properties:
        formula:
          type: string
        grams:
          type: number
          format: double
    Id:
      oneOf:
      - type: string
      - type: number
        format: double
      description: Echoed to the letter.
    Identified:
      type: object
      description: A molecule, by one of these. An item of a list may have several, and is read by the first.
      properties:
        smiles:
          type:
          - string
          - 'null'
        cas:
          type:
          - string
          - 'null'
        name:
          type:
          - string
          - 'null'
        molecule:
          type:
          - string
          - 'null'
          description: A SMILES if it reads as one, else a CAS number, else a name.
      example:
        smiles: NCCN.Cl.Cl
    Identifier:
      type: string
      description: What an input is, when it is not a formula or a SMILES.
      enum:
      - name
      - cas
      - any
    InputCode:
      type: string
      description: Why an input was refused. Outside programs match on these names.
      enum:
      - empty_input
      - limit_exceeded
      - file_too_large
      - too_many_rows
      - invalid_formula
      - ambiguous_formula
      - unsupported_element
      - not_a_compound
      - invalid_smiles
      - unknown_name
      - ambiguous_name
      - mixture
      - wrong_role
      - excluded
      - cage_failed
      - no_recipe
      - invalid_structure
      - invalid_table
      - ambiguous_table
      - invalid_row
      - malformed_body
      - invalid_option
      - unknown_model
      - internal_error
    InputError:
      type: object
      required:
      - code
      - detail
      properties:
        code:
          $ref: '#/components/schemas/InputCode'
        detail:
          type: string
        position:
          type:
          - integer
          - 'null'
          description: 'Where the cause is: characters from the start of the input as it was sent, from 0.'
          minimum: 0
    Isomer:
      type: object
      description: Which of the cages that two precursors can form was built.
      required:
      - aldehyde
      - amine
      - arrangement
      properties:
        aldehyde:
          type: string
          description: The aldehyde's SMILES, with all its stereochemistry marked.
        amine:
          type: string
          description: The amine's SMILES, with all its stereochemistry marked.
        arrangement:
          type: string
          description: |-
            One entry a linker. `A1-B3` bonds its first group to group 1 of the block on vertex A, and
            its second to group 3 of the block on vertex B. Groups count in the order of these SMILES.
    Job:
      type: object
      required:
      - id
      - kind
      - status
      - progress
      - files
      - warnings
      - created_at
      properties:
        id:
          type: string
        kind:
          $ref: '#/components/schemas/JobKind'
        status:
          $ref: '#/components/schemas/Status'
        progress:
          $ref: '#/components/schemas/Progress'
        summary:
          oneOf:
          - $ref: '#/components/schemas/Summary'
          - type: 'null'
        model:
          oneOf:
          - $ref: '#/components/schemas/ModelRef'
            description: The model that scores every row. A cages job has none.
          - type: 'null'
        files:
          type: array
          items:
            $ref: '#/components/schemas/SourceFile'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        error:
          oneOf:
          - $ref: '#/components/schemas/InputError'
            description: Why the job failed.
          - type: 'null'
        webhook:
          oneOf:
          - $ref: '#/components/schemas/Delivery'
          - type: 'null'
        created_at:
          type: string
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
    JobKind:
      type: string
      enum:
      - screening
      - compositions
      - smiles
      - cages
    JobList:
      type: object
      required:
      - jobs
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        next:
          type:
          - string
          - 'null'
    JobPoolOptions:
      type: object
      required:
      - name
      properties:
        name:
          $ref: '#/components/schemas/Name'
        selected_only:
          type:
          - boolean
          - 'null'
          description: Of a screening, take only the precursors of the selected pairs.
    Keep:
      type: object
      description: Which rows stay in the results. A row with an error passes no filter.
      properties:
        top_k:
          type:
          - integer
          - 'null'
          format: int64
          description: Keep the k best of the rows that pass the other filters
          minimum: 0
        passing:
          type:
          - boolean
          - 'null'
          description: Keep the rows on the good side of the threshold
        not_known:
          type:
          - boolean
          - 'null'
          description: Keep the compositions that are not listed as known, which does not make them new
        distinct:
          type:
          - boolean
          - 'null'
          description: Keep the first row of each composition or structure, and count the others as its `duplicates`
        max_per_system:
          type:
          - integer
          - 'null'
          format: int64
          description: Keep this many of the best compositions of each chemical system
          minimum: 0
        require_elements:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Keep the compositions with all of these elements
        exclude_elements:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Keep the compositions with none of these elements
        sort:
          oneOf:
          - $ref: '#/components/schemas/Sort'
            description: By default the rows keep the order of the input
          - type: 'null'
    Label:
      type: string
      enum:
      - persistent
      - undetermined
      - collapsed
    LabelList:
      type: object
      required:
      - labels
      properties:
        labels:
          type: array
          items:
            $ref: '#/components/schemas/Label'
        next:
          type:
          - string
          - 'null'
    LabelPool:
      type: object
      required:
      - id
      - name
      - molecules
      - created_at
      properties:
        id:
          type: string
        name:
          type: string
        molecules:
          type: integer
          format: int64
          description: Distinct structures.
          minimum: 0
        created_at:
          type: string
          format: date-time
    Labeller:
      type: object
      required:
      - name
      - 'yes'
      - 'no'
      - unsure
      properties:
        name:
          type: string
        'yes':
          type: integer
          format: int64
          minimum: 0
        'no':
          type: integer
          format: int64
          minimum: 0
        unsure:
          type: integer
          format: int64
          minimum: 0
    LabellerPair:
      type: object
      required:
      - labellers
      - shared
      - agreed
      properties:
        labellers:
          type: array
          items:
            type: string
        shared:
          type: integer
          format: int64
          description: Structures to which both said yes or no.
          minimum: 0
        agreed:
          type: integer
          format: int64
          minimum: 0
        kappa:
          type:
          - number
          - 'null'
          format: double
          description: 'Cohen''s kappa: 1 is full agreement, 0 is chance. Null if all their answers are one word.'
    ModelCard:
      allOf:
      - $ref: '#/components/schemas/Card'
      - type: object
        required:
        - sha256
        - field
        - direction
        - default
        properties:
          sha256:
            type: string
            description: Of the model's file.
          field:
            type: string
            description: The field of an answer that holds the score.
          direction:
            type: string
            description: What a high score means.
          default:
            type: boolean
    ModelList:
      type: object
      required:
      - models
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelCard'
    ModelRef:
      type: object
      description: The model that gave an answer.
      required:
      - id
      - sha256
      - threshold
      properties:
        id:
          type: string
        sha256:
          type: string
        threshold:
          type: number
          format: double
    MoleculeAnswer:
      allOf:
      - $ref: '#/components/schemas/ScoredMolecule'
      - type: object
        required:
        - model
        properties:
          model:
            $ref: '#/components/schemas/ModelRef'
    MoleculeBatch:
      type: object
      required:
      - model
      - results
      properties:
        model:
          $ref: '#/components/schemas/ModelRef'
        results:
          type: array
          items:
            $ref: '#/components/schemas/MoleculeResult'
    MoleculeResult:
      oneOf:
      - $ref: '#/components/schemas/ScoredMolecule'
      - $ref: '#/components/schemas/Refused'
    MoleculeScore:
      type: object
      required:
      - smiles
      - difficulty
      - easy
      - aldehydes
      - amines
      - listed
      - warnings
      properties:
        smiles:
          type: string
          description: 'The structure that was scored: the input''s own SMILES, unless standardising changed it.'
        difficulty:
          type: number
          format: double
          description: From 0 to 1; high is hard.
        easy:
          type: boolean
          description: Whether the difficulty is under the threshold.
        aldehydes:
          type: integer
          format: int32
          minimum: 0
        amines:
          type: integer
          format: int32
          description: Primary aliphatic amines.
          minimum: 0
        listed:
          type: boolean
          description: Whether the structure is on a chemical inventory. It is no promise that a vendor sells it.
        name:
          type:
          - string
          - 'null'
          description: The substance that was named or, for a SMILES, the one with this structure; null if none.
        cas:
          type:
          - string
          - 'null'
          description: Its CAS Registry Number.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        raw:
          type:
          - number
          - 'null'
          format: double
          description: 'The score on its own scale: 1 to 10 for SAScore, 1 to 5 for SCScore.'
        canonical:
          type:
          - string
          - 'null'
          description: The canonical SMILES, as RDKit writes it.
        explanation:
          oneOf:
          - $ref: '#/components/schemas/Explanation'
          - type: 'null'
    Name:
      type: string
      description: 'The name of a labeller or a pool: 1 to 100 characters, with spaces tidied.'
    NewLabel:
      type: object
      required:
      - labeller
      - smiles
      - answer
      properties:
        labeller:
          $ref: '#/components/schemas/Name'
        smiles:
          type: string
          example: NCCN
        answer:
          $ref: '#/components/schemas/Answer'
    NewPool:
      allOf:
      - $ref: '#/components/schemas/LabelPool'
      - type: object
        required:
        - duplicates
        - added
        - rejected
        - rejections
        - files
        properties:
          duplicates:
            type: integer
            format: int64
            description: Rows with the structure of an earlier one.
            minimum: 0
          added:
            type: integer
            format: int64
            description: The molecules that `expand` added.
            minimum: 0
          rejected:
            type: integer
            format: int64
            description: Rows left out.
            minimum: 0
          rejections:
            type: array
            items:
              $ref: '#/components/schemas/Rejection'
            description: The first 20 of them.
          files:
            type: array
            items:
              $ref: '#/components/schemas/SourceFile'
    Notification:
      type: object
      properties:
        webhook:
          type:
          - string
          - 'null'
          description: A URL to POST to when the job ends. The operator must have listed its host.
    OperatingPoint:
      type: object
      description: Held-out precision and recall of the good verdict (synthesizable, easy) at one threshold.
      required:
      - threshold
      - precision
      - recall
      properties:
        threshold:
          type: number
          format: double
        precision:
          type: number
          format: double
        recall:
          type: number
          format: double
    OrderPage:
      allOf:
      - $ref: '#/components/schemas/Page'
      - type: object
        required:
        - results
        properties:
          results:
            type: array
            items:
              $ref: '#/components/schemas/OrderRow'
    OrderRow:
      allOf:
      - $ref: '#/components/schemas/Partner'
      - type: object
        required:
        - role
        - mass
        - pairs
        - best_rank
        properties:
          role:
            $ref: '#/components/schemas/Role'
          mass:
            type: number
            format: double
            description: In g/mol.
          pairs:
            type: integer
            format: int64
            description: How many pairs it is in.
            minimum: 0
          best_rank:
            type: integer
            format: int64
            description: The first of them.
            minimum: 0
          row:
            type:
            - integer
            - 'null'
            format: int64
            description: The input row that it is taken from.
            minimum: 0
          columns:
            type:
            - object
            - 'null'
            description: That row's own cells, such as a price, if it came from a table.
      description: A precursor that the results need.
    Overlap:
      type: object
      description: How many pairs all of these selections hold.
      required:
      - selections
      - pairs
      properties:
        selections:
          type: array
          items:
            type: string
        pairs:
          type: integer
          format: int64
          minimum: 0
    OxidationState:
      type: object
      required:
      - element
      - state
      - share
      properties:
        element:
          type: string
        state:
          type: integer
          format: int32
        share:
          type: number
          format: double
          description: The share of the element's atoms in this state.
    Page:
      type: object
      required:
      - status
      properties:
        status:
          $ref: '#/components/schemas/Status'
          description: The job's, when the page was read.
        next:
          type:
          - string
          - 'null'
          description: The cursor of the next page, or null after the last.
    Pair:
      type: object
      required:
      - aldehyde
      - amine
      properties:
        aldehyde:
          type: string
        amine:
          type: string
        topology:
          oneOf:
          - $ref: '#/components/schemas/TopologyChoice'
          - type: 'null'
        id:
          oneOf:
          - $ref: '#/components/schemas/Id'
          - type: 'null'
    PairResult:
      allOf:
      - $ref: '#/components/schemas/RankedPair'
      - $ref: '#/components/schemas/CageOrError'
      description: A screening's row. With `cages`, it gains its cage or an error once that is built.
    PairRow:
      type: object
      description: The input of one row of a cages job.
      required:
      - row
      - aldehyde
      - amine
      properties:
        row:
          type: integer
          format: int64
          description: From 1.
          minimum: 0
        id: {}
        columns:
          type:
          - object
          - 'null'
          description: The cells of an uploaded table's row.
        aldehyde:
          type: string
        amine:
          type: string
    Pairing:
      type: string
      enum:
      - diamine-trialdehyde
      - triamine-dialdehyde
      - triamine-trialdehyde
      - tetraamine-dialdehyde
      - diamine-tetraaldehyde
      - tetraamine-trialdehyde
      - triamine-tetraaldehyde
    Partner:
      type: object
      description: One side of a pair.
      required:
      - smiles
      - ids
      - difficulty
      - in_stock
      - listed
      properties:
        smiles:
          type: string
        ids:
          type: array
          items: {}
          description: The ids of the rows with this structure. A pair shows up to 100, the order list up to 4 MB.
        more_ids:
          type:
          - integer
          - 'null'
          format: int64
          description: How many more ids it has than are shown, if any.
          minimum: 0
        difficulty:
          type: number
          format: double
        in_stock:
          type: boolean
        listed:
          type: boolean
          description: Whether the structure is on a chemical inventory. It is no promise that a vendor sells it.
        name:
          type:
          - string
          - 'null'
          description: Null unless the index of substances has it.
        cas:
          type:
          - string
          - 'null'
          description: Its CAS Registry Number.
        supplied:
          oneOf:
          - $ref: '#/components/schemas/Supplied'
            description: The salt or hydrate that the list gives, if it gives one. The other fields are the free base's.
          - type: 'null'
    Plan:
      type: object
      description: The recipes for one target.
      required:
      - formula
      - grams
      - molar_mass
      - warnings
      - notice
      - model
      - recipes
      properties:
        formula:
          type: string
          description: The target, with the amounts that were typed.
        grams:
          type: number
          format: double
          description: The mass of the target that each recipe makes.
        molar_mass:
          type: number
          format: double
          description: In g/mol.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        notice:
          type: string
          description: What to tell whoever follows a recipe.
        model:
          $ref: '#/components/schemas/ModelRef'
        recipes:
          type: array
          items:
            $ref: '#/components/schemas/Recipe'
          description: The likeliest first.
    PlanRequest:
      allOf:
      - $ref: '#/components/schemas/RecipeRequest'
      - $ref: '#/components/schemas/RecipeOptions'
    Polyanion:
      type: string
      enum:
      - peroxide
      - superoxide
      - ozonide
      - azide
      - pernitride
      - polychalcogenide
      - polyhalide
    PoolList:
      type: object
      required:
      - pools
      properties:
        pools:
          type: array
          items:
            $ref: '#/components/schemas/LabelPool'
    PoolOptions:
      type: object
      required:
      - name
      properties:
        name:
          $ref: '#/components/schemas/Name'
        expand:
          type:
          - boolean
          - 'null'
          description: Add each molecule's core under the other functional groups, as `synthscore expand` does.
    PoolRequest:
      allOf:
      - $ref: '#/components/schemas/PoolOptions'
      - type: object
        required:
        - smiles
        properties:
          smiles:
            type: array
            items:
              $ref: '#/components/schemas/SmilesItem'
    Pores:
      type: object
      description: A molecule's cavity and windows. All are diameters in ångströms.
      required:
      - pore_diameter
      - pore_diameter_opt
      - max_diameter
      - windows
      properties:
        pore_diameter:
          type: number
          format: double
          description: |-
            The largest sphere at the centre of mass that touches no atom. It is negative where the
            centre lies inside an atom.
        pore_diameter_opt:
          type: number
          format: double
          description: The same, with the sphere free to move within the cavity.
        max_diameter:
          type: number
          format: double
          description: The longest distance across the molecule, van der Waals radii included.
        windows:
          type: array
          items:
            type: number
            format: double
          description: The openings from the cavity to the outside, largest first.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What was left out of a file that holds more than one molecule.
    Portion:
      type: object
      description: A precursor as it is supplied, with any counter-ion or water.
      required:
      - smiles
      properties:
        smiles:
          type: string
        ids:
          type: array
          items: {}
        name:
          type:
          - string
          - 'null'
        cas:
          type:
          - string
          - 'null'
        mass:
          type:
          - number
          - 'null'
          format: double
          description: Grams for each mole of the precursor. Null for an ion whose counter-ion is not given.
        mmol:
          type: number
          format: double
        mg:
          type:
          - number
          - 'null'
          format: double
    Precedent:
      type: object
      description: A synthesis on record. What its source does not state is null.
      required:
      - target
      - precursors
      properties:
        target:
          type: string
        doi:
          type:
          - string
          - 'null'
          description: Null for a row of the lab's own notebook.
        precursors:
          type: array
          items:
            type: string
        celsius:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        hours:
          type:
          - number
          - 'null'
          format: double
        atmosphere:
          oneOf:
          - $ref: '#/components/schemas/Atmosphere'
          - type: 'null'
    Precursor:
      oneOf:
      - type: string
      - allOf:
        - $ref: '#/components/schemas/Identified'
        - type: object
          properties:
            id:
              oneOf:
              - $ref: '#/components/schemas/Id'
              - type: 'null'
            difficulty:
              type:
              - number
              - 'null'
              format: double
    PrecursorPage:
      allOf:
      - $ref: '#/components/schemas/Page'
      - type: object
        required:
        - results
        properties:
          results:
            type: array
            items:
              $ref: '#/components/schemas/PrecursorRow'
    PrecursorRow:
      allOf:
      - $ref: '#/components/schemas/Echo'
      - $ref: '#/components/schemas/Assessment'
      - type: object
        properties:
          duplicate_of:
            type:
            - integer
            - 'null'
            format: int64
            description: The first row with the same structure, which this one was merged into.
            minimum: 0
    Predicted:
      type: object
      description: What a pair's cage would be like. It does not say whether that cage forms.
      required:
      - cavity_diameter
      properties:
        persistence:
          type:
          - number
          - 'null'
          format: double
          description: |-
            From 0 to 1; over 0.5, the cage is more like those that stay open than those that collapse.
            Null unless it is a Tri4Di6 cage of a diamine and a trialdehyde.
        cavity_diameter:
          type: number
          format: double
          description: Its cavity if it stays open, in Å.
    Problem:
      type: object
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          description: 'Always `about:blank`: `code` tells problems apart.'
        title:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
        position:
          type:
          - integer
          - 'null'
          description: 'Where the cause is: characters from the start of the input, from 0.'
          minimum: 0
    Progress:
      type: object
      description: A screening with cages counts its input rows first, then its cages from zero.
      required:
      - done
      - total
      - unit
      properties:
        done:
          type: integer
          format: int64
          minimum: 0
        total:
          type: integer
          format: int64
          minimum: 0
        unit:
          $ref: '#/components/schemas/Unit'
        eta_seconds:
          type:
          - integer
          - 'null'
          format: int64
          description: An estimate of the time left, once a step has finished.
          minimum: 0
    Question:
      type: object
      required:
      - answered
      - molecules
      properties:
        smiles:
          type:
          - string
          - 'null'
          description: Null once the labeller has answered the whole pool.
        answered:
          type: integer
          format: int64
          minimum: 0
        molecules:
          type: integer
          format: int64
          minimum: 0
    RankedPair:
      type: object
      required:
      - rank
      - difficulty
      - amine
      - aldehyde
      properties:
        rank:
          type: integer
          format: int64
          description: From 1.
          minimum: 0
        difficulty:
          type: number
          format: double
          description: The mean of the two precursors' difficulties.
        amine:
          $ref: '#/components/schemas/Partner'
        aldehyde:
          $ref: '#/components/schemas/Partner'
        cage_formula:
          type:
          - string
          - 'null'
          description: With the topology `auto`, it is absent until the cage is built.
        cage_mass:
          type:
          - number
          - 'null'
          format: double
          description: In g/mol.
        predicted:
          oneOf:
          - $ref: '#/components/schemas/Predicted'
            description: Absent from the jobs that release 0.1.0 ran.
          - type: 'null'
        selected_by:
          type:
          - array
          - 'null'
          items:
            type: string
          description: With `compare` or `control`, the selections that hold the pair.
    Recipe:
      type: object
      required:
      - rank
      - probability
      - reaction
      - precursors
      - weigh_out
      - method
      - temperature
      - atmosphere
      - precedents
      properties:
        rank:
          type: integer
          format: int32
          description: From 1.
          minimum: 0
        probability:
          type: number
          format: double
          description: |-
            The chance that a paper which makes the target uses just these precursors. It is not the
            chance that the synthesis works.
        reaction:
          type: string
          description: Balanced, for one mole of the target as it is written there.
        precursors:
          type: array
          items:
            $ref: '#/components/schemas/Portion'
        weigh_out:
          type: string
          description: The grams of each precursor, as one line.
        method:
          $ref: '#/components/schemas/RecipeMethod'
        temperature:
          $ref: '#/components/schemas/Temperature'
        atmosphere:
          $ref: '#/components/schemas/Atmosphere'
        precedents:
          type: array
          items:
            $ref: '#/components/schemas/Precedent'
          description: The nearest published syntheses, with those from the same precursors preferred.
    RecipeMethod:
      type: string
      enum:
      - solid-state
      - solution
    RecipeOptions:
      type: object
      properties:
        grams:
          type:
          - number
          - 'null'
          format: double
          description: The mass of the target to make; by default 1
        stock:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The only precursors to use. A hydrate stands for its compound, and is weighed as written
        exclude:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Precursors not to use, nor their hydrates
        method:
          oneOf:
          - $ref: '#/components/schemas/RecipeMethod'
            description: Only recipes of this method. By default any, ranked as in papers on solid-state synthesis
          - type: 'null'
        model:
          type:
          - string
          - 'null'
          description: The id of a recipe model; by default the built-in one, `recipe`
    RecipeRequest:
      type: object
      required:
      - formula
      properties:
        formula:
          type: string
          example: BaTiO3
        top_k:
          type:
          - integer
          - 'null'
          description: How many recipes to give, from 1 to 20; by default 5
          minimum: 0
    Reduced:
      type: string
    Refused:
      allOf:
      - $ref: '#/components/schemas/Echo'
      - type: object
        required:
        - error
        properties:
          error:
            $ref: '#/components/schemas/InputError'
    Rejection:
      type: object
      required:
      - row
      - input
      - error
      properties:
        row:
          type: integer
          format: int64
          description: From 1.
          minimum: 0
        input:
          type: string
        error:
          $ref: '#/components/schemas/InputError'
    Relation:
      type: string
      enum:
      - host
      - substitution
      - stoichiometry
    ResultPage:
      allOf:
      - $ref: '#/components/schemas/Page'
      - type: object
        required:
        - results
        properties:
          results:
            type: array
            items:
              $ref: '#/components/schemas/ResultRow'
    ResultRow:
      oneOf:
      - $ref: '#/components/schemas/BulkRow_ScoredComposition'
      - $ref: '#/components/schemas/BulkRow_ScoredMolecule'
      - $ref: '#/components/schemas/Refused'
      - $ref: '#/components/schemas/PairResult'
      - $ref: '#/components/schemas/CageResult'
    Role:
      type: string
      enum:
      - amine
      - aldehyde
    ScoreOptions:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          description: The model's id; by default synthnn-plus or mpscore-general
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: The cut between the two verdicts, from 0 to 1; by default the model's own
        include:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'Extra fields. Compositions: charge_balance, ehull, hosts, analogues, embedding, recipe. SMILES: canonical, explanation'
        recipe:
          oneOf:
          - $ref: '#/components/schemas/RecipeOptions'
            description: 'With `include: ["recipe"]`, the mass to make and the precursors to choose from'
          - type: 'null'
    ScoredComposition:
      allOf:
      - $ref: '#/components/schemas/Echo'
      - $ref: '#/components/schemas/CompositionScore'
    ScoredMolecule:
      allOf:
      - $ref: '#/components/schemas/Echo'
      - $ref: '#/components/schemas/MoleculeScore'
    ScreeningJob:
      allOf:
      - $ref: '#/components/schemas/ScreeningOptions'
      - $ref: '#/components/schemas/Notification'
      - type: object
        required:
        - precursors
        properties:
          precursors:
            type: array
            items:
              $ref: '#/components/schemas/Precursor'
    ScreeningOptions:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          description: The molecule model that ranks the pairs; by default mpscore-general
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: The difficulty under which a precursor is reported as easy; by default the model's own
        compare:
          type:
          - array
          - 'null'
          items:
            type: string
          description: More models, each making the same selection beside the first
        select:
          oneOf:
          - $ref: '#/components/schemas/Select'
          - type: 'null'
        goal:
          oneOf:
          - $ref: '#/components/schemas/Goal'
            description: 'In place of `select`: builds likely pairs, easiest first, until it has the cages asked for'
          - type: 'null'
        surrogate:
          type:
          - string
          - 'null'
          description: The model that predicts each pair's cage; by default cage-surrogate
        max_per_precursor:
          type:
          - integer
          - 'null'
          format: int64
          description: The most pairs that one precursor may be in
          minimum: 0
        max_precursor_difficulty:
          type:
          - number
          - 'null'
          format: double
          description: The most difficult that a pair's harder partner may be
        exclude:
          oneOf:
          - $ref: '#/components/schemas/Exclude'
          - type: 'null'
        listed_only:
          type:
          - boolean
          - 'null'
          description: Leave out precursors that are on no chemical inventory and not in stock
        in_stock:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The ids, SMILES, CAS numbers or names of precursors on the shelf, which get difficulty 0
        control:
          oneOf:
          - $ref: '#/components/schemas/Control'
            description: Adds a random sample of all the pairs
          - type: 'null'
        pairing:
          oneOf:
          - $ref: '#/components/schemas/Pairing'
            description: Which precursors pair up; by default diamine-trialdehyde
          - type: 'null'
        aromatic_amines:
          type:
          - boolean
          - 'null'
          description: Count NH2 on an aromatic carbon as an amine too
        cages:
          oneOf:
          - $ref: '#/components/schemas/CageOptions'
            description: Builds the cage of every pair in the results
          - type: 'null'
    ScreeningSummary:
      type: object
      required:
      - amines
      - aldehydes
      - duplicates
      - rejected
      - pairs
      - selected
      - models
      - selections
      - overlaps
      properties:
        amines:
          type: integer
          format: int64
          description: Distinct usable precursors.
          minimum: 0
        aldehydes:
          type: integer
          format: int64
          minimum: 0
        duplicates:
          type: integer
          format: int64
          description: Rows merged into an earlier one.
          minimum: 0
        rejected:
          type: integer
          format: int64
          description: Rows left out; the precursor report says why.
          minimum: 0
        pairs:
          type: integer
          format: int64
          minimum: 0
        selected:
          type: integer
          format: int64
          description: The pairs that the first model selects; with a goal, the cages found that meet it.
          minimum: 0
        cutoff:
          type:
          - number
          - 'null'
          format: double
          description: The difficulty of the last of them.
        histogram:
          type: array
          items:
            type: integer
            format: int64
            minimum: 0
          description: How many of all the pairs fall in each of 50 equal steps of difficulty, from 0 to 1.
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelRef'
          description: The first model, then those compared with it.
        selections:
          type: array
          items:
            $ref: '#/components/schemas/SelectionOutcome'
        overlaps:
          type: array
          items:
            $ref: '#/components/schemas/Overlap'
        cages:
          oneOf:
          - $ref: '#/components/schemas/CageSummary'
            description: All the cages, once they are built.
          - type: 'null'
        topology:
          oneOf:
          - $ref: '#/components/schemas/Topology'
            description: The topology that `predicted` is for.
          - type: 'null'
        surrogate:
          oneOf:
          - $ref: '#/components/schemas/ModelRef'
            description: The model behind `predicted`.
          - type: 'null'
        goal:
          oneOf:
          - $ref: '#/components/schemas/Target'
            description: The goal, with its defaults filled in.
          - type: 'null'
        built:
          type:
          - integer
          - 'null'
          format: int64
          description: How many pairs were built for the goal.
          minimum: 0
        met:
          type:
          - boolean
          - 'null'
          description: Whether as many cages were found as the goal asks for.
    Select:
      type: object
      description: One of the three. The default is `top_k` 10,000.
      properties:
        top_percent:
          type:
          - number
          - 'null'
          format: double
          description: Keep this share of all pairs, rounded up to a whole pair
        top_k:
          type:
          - integer
          - 'null'
          format: int64
          description: Keep this many pairs
          minimum: 0
        max_difficulty:
          type:
          - number
          - 'null'
          format: double
          description: Keep the pairs with at most this difficulty
    SelectionOutcome:
      allOf:
      - $ref: '#/components/schemas/SelectionSummary'
      - type: object
        properties:
          cages:
            oneOf:
            - $ref: '#/components/schemas/CageSummary'
            - type: 'null'
    SelectionSummary:
      type: object
      required:
      - name
      - selected
      properties:
        name:
          type: string
          description: A model's id, or `control`.
        selected:
          type: integer
          format: int64
          minimum: 0
        cutoff:
          type:
          - number
          - 'null'
          format: double
          description: The hardest selected pair's difficulty under that model.
    Series:
      type: object
      required:
      - replaced
      - by
      - fractions
      - synthesizability
      - synthesizable_up_to
      properties:
        replaced:
          type: string
        by:
          type: string
        fractions:
          type: array
          items:
            type: number
            format: double
          description: The steps, which end at 1.
        synthesizability:
          type: array
          items:
            type: number
            format: double
          description: The score at each step.
        synthesizable_up_to:
          type: number
          format: double
          description: 'The last step before the first that is not synthesizable: 1 if all are, 0 if the first is not.'
    ServiceCode:
      type: string
      description: Why a request failed, when its input is not the cause. Outside programs match on these names.
      enum:
      - unauthorized
      - forbidden
      - not_found
      - method_not_allowed
      - body_too_large
      - unsupported_encoding
      - too_slow
      - no_results
      - idempotency_key_reused
      - overloaded
      - unavailable
      - disk_full
    Share:
      type: object
      description: A compound, and how much of a mixture it makes up.
      required:
      - formula
      - share
      properties:
        formula:
          $ref: '#/components/schemas/Reduced'
        share:
          type: number
          format: double
          description: From 0 to 1.
    SmilesItem:
      oneOf:
      - type: string
      - allOf:
        - $ref: '#/components/schemas/Identified'
        - type: object
          properties:
            id:
              oneOf:
              - $ref: '#/components/schemas/Id'
              - type: 'null'
    SmilesJob:
      allOf:
      - $ref: '#/components/schemas/BulkOptions'
      - $ref: '#/components/schemas/Notification'
      - type: object
        required:
        - smiles
        properties:
          smiles:
            type: array
            items:
              $ref: '#/components/schemas/SmilesItem'
    SmilesList:
      allOf:
      - $ref: '#/components/schemas/ScoreOptions'
      - type: object
        required:
        - smiles
        properties:
          smiles:
            type: array
            items:
              $ref: '#/components/schemas/SmilesItem'
    SmilesRequest:
      allOf:
      - $ref: '#/components/schemas/Identified'
      - $ref: '#/components/schemas/ScoreOptions'
      - type: object
        properties:
          id:
            oneOf:
            - $ref: '#/components/schemas/Id'
            - type: 'null'
    Sort:
      type: string
      enum:
      - score
    SourceFile:
      type: object
      description: How an uploaded file was read.
      required:
      - name
      - rows
      - input_column
      properties:
        name:
          type: string
        rows:
          type: integer
          format: int64
          minimum: 0
        input_column:
          type: string
        id_column:
          type:
          - string
          - 'null'
        difficulty_column:
          type:
          - string
          - 'null'
    Spread:
      type: object
      required:
      - min
      - median
      - mean
      - max
      properties:
        min:
          type: number
          format: double
        median:
          type: number
          format: double
        mean:
          type: number
          format: double
        max:
          type: number
          format: double
    Standing:
      type: object
      description: What a shortlist adds to a row.
      properties:
        rank:
          type:
          - integer
          - 'null'
          format: int64
          description: With `keep.sort`, from 1.
          minimum: 0
        duplicates:
          type:
          - integer
          - 'null'
          format: int32
          description: With `keep.distinct`, how many later rows were merged into this one.
          minimum: 0
    Status:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - cancelled
    Stoichiometry:
      allOf:
      - $ref: '#/components/schemas/CompositionScore'
      - type: object
        required:
        - rank
        - fractions
        properties:
          rank:
            type: integer
            format: int32
            description: From 1.
            minimum: 0
          fractions:
            $ref: '#/components/schemas/Composition'
            description: Atomic fractions, to plot the score against.
    SubstituteRequest:
      type: object
      required:
      - formula
      properties:
        formula:
          type: string
          example: LiFePO4
        replace:
          type:
          - object
          - 'null'
          description: |-
            For elements of the formula, what to put in their place, one at a time. An empty list stands
            for the likely substitutes, and no `replace` for those of every element.
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
          example:
            Fe:
            - Mn
            - Co
        step:
          type:
          - number
          - 'null'
          format: double
          description: The share of the element that each step replaces, from 0.01 to 1. The default is 1.
        limit:
          type:
          - integer
          - 'null'
          description: How many of the best to return. The default is 300.
          minimum: 0
    Substitution:
      allOf:
      - $ref: '#/components/schemas/CompositionScore'
      - type: object
        required:
        - rank
        - replaced
        - by
        - fraction
        properties:
          rank:
            type: integer
            format: int32
            description: From 1.
            minimum: 0
          replaced:
            type: string
          by:
            type: string
          fraction:
            type: number
            format: double
            description: The share of the element that is replaced.
    SubstitutionAnswer:
      allOf:
      - $ref: '#/components/schemas/Substitutions'
      - type: object
        required:
        - model
        properties:
          model:
            $ref: '#/components/schemas/ModelRef'
    SubstitutionRequest:
      allOf:
      - $ref: '#/components/schemas/SubstituteRequest'
      - $ref: '#/components/schemas/ScoreOptions'
    Substitutions:
      type: object
      required:
      - parent
      - scored
      - warnings
      - results
      - series
      properties:
        parent:
          $ref: '#/components/schemas/CompositionScore'
          description: The answer for the formula itself.
        scored:
          type: integer
          description: How many substitutions were scored.
          minimum: 0
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        results:
          type: array
          items:
            $ref: '#/components/schemas/Substitution'
          description: The most synthesizable first.
        series:
          type: array
          items:
            $ref: '#/components/schemas/Series'
          description: One for each pair of elements. The one whose lowest score is highest comes first.
    Summary:
      oneOf:
      - $ref: '#/components/schemas/ScreeningSummary'
      - $ref: '#/components/schemas/BulkSummary'
      - $ref: '#/components/schemas/CageSummary'
    Supplied:
      type: object
      description: A salt or hydrate of a precursor.
      required:
      - smiles
      - base_equivalents
      properties:
        smiles:
          type: string
        name:
          type:
          - string
          - 'null'
        cas:
          type:
          - string
          - 'null'
        mass:
          type:
          - number
          - 'null'
          format: double
          description: Grams for each mole of the precursor. Null for an ion whose counter-ion is not given.
        base_equivalents:
          type: number
          format: double
          description: The moles of base that set one mole of the precursor free.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    SystemAnswer:
      allOf:
      - $ref: '#/components/schemas/Exploration'
      - type: object
        required:
        - model
        properties:
          model:
            $ref: '#/components/schemas/ModelRef'
    SystemRequest:
      allOf:
      - $ref: '#/components/schemas/ExploreRequest'
      - $ref: '#/components/schemas/ScoreOptions'
    Table:
      type: string
      format: binary
    TableOptions:
      type: object
      description: Names for what the reader would otherwise find by itself.
      properties:
        column:
          type:
          - string
          - 'null'
          description: The column of formulas or SMILES; in a cages job, of aldehydes
        by:
          oneOf:
          - $ref: '#/components/schemas/Identifier'
            description: That the column holds names, CAS numbers or a mix of those and SMILES; by default its heading says
          - type: 'null'
        id_column:
          type:
          - string
          - 'null'
          description: The column of ids
        sheet:
          type:
          - string
          - 'null'
          description: The sheet of a workbook
        difficulty_column:
          type:
          - string
          - 'null'
          description: In a screening, the column of given difficulties; by default one headed `difficulty`
        amine_column:
          type:
          - string
          - 'null'
          description: In a cages job, the column of amines
    Target:
      type: object
      description: A goal that has been checked.
      required:
      - count
      - max_builds
      properties:
        count:
          type: integer
          format: int64
          minimum: 0
        min_cavity:
          type:
          - number
          - 'null'
          format: double
        max_cavity:
          type:
          - number
          - 'null'
          format: double
        max_builds:
          type: integer
          format: int64
          minimum: 0
    Temperature:
      type: object
      description: The highest temperature of the synthesis, in °C. `low` to `high` is an 80% interval.
      required:
      - celsius
      - low
      - high
      properties:
        celsius:
          type: integer
          format: int32
          minimum: 0
        low:
          type: integer
          format: int32
          minimum: 0
        high:
          type: integer
          format: int32
          minimum: 0
    Topology:
      type: string
      description: How many building blocks with four (`Tet`), three (`Tri`) and two (`Di`) reactive groups make the cage.
      enum:
      - Tri2Di3
      - Tri4Di6
      - Tri4_2Di6
      - Tri6Di9
      - Tri8Di12
      - Tri4Tri4
      - Tet2Di4
      - Tet3_3Di6
      - Tet6Tri8
    TopologyChoice:
      type: string
      description: One topology, or `auto` to build all that fit and compare them.
      enum:
      - Tri2Di3
      - Tri4Di6
      - Tri4_2Di6
      - Tri6Di9
      - Tri8Di12
      - Tri4Tri4
      - Tet2Di4
      - Tet3_3Di6
      - Tet6Tri8
      - auto
    Training:
      allOf:
      - oneOf:
        - $ref: '#/components/schemas/HeldOut'
          description: For a molecule model. The card has the figures of any other.
        - type: 'null'
      - type: object
        required:
        - model
        properties:
          model:
            $ref: '#/components/schemas/ModelCard'
    TrainingForm:
      type: object
      required:
      - file
      - options
      properties:
        file:
          type: array
          items:
            $ref: '#/components/schemas/Table'
          description: Tables of SMILES with a column of labels, such as `easy`.
        options:
          type: string
          description: A TrainingRequest, as JSON.
    TrainingRequest:
      type: object
      required:
      - id
      properties:
        id:
          type: string
          description: 'The id to serve it under: lower-case letters, digits, hyphens and underscores.'
          example: our-lab
        recipe:
          type: string
          description: By default mpscore-general, which adjusts the default model. The other mpscore models learn from these labels alone, and the rest from one uploaded file.
          enum:
          - mpscore-general
          - mpscore-plus
          - mpscore
          - synthnn-plus
          - synthnn
          - ehull
          - recipe
          - cage-surrogate
        labellers:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Name'
          description: Use only these people's stored labels; with an empty list, only the files. By default all.
        label_column:
          type:
          - string
          - 'null'
          description: In the files, the column that says easy; by default it is found by its heading.
        seed:
          type:
          - integer
          - 'null'
          format: int64
          description: By default 0.
          minimum: 0
        replace:
          type:
          - boolean
          - 'null'
          description: Whether a served model of the same subject with this id may be replaced; by default not.
    TrainingRows:
      type: object
      description: The labels to learn from, by where they came from.
      required:
      - stored
      - uploaded
      - easy
      - left_out
      properties:
        stored:
          type: integer
          minimum: 0
        uploaded:
          type: integer
          minimum: 0
        easy:
          type: integer
          minimum: 0
        left_out:
          type: integer
          description: Rows that could not be read. A note names the first.
          minimum: 0
    Unit:
      type: string
      enum:
      - rows
      - cages
    UploadForm:
      type: object
      required:
      - file
      properties:
        file:
          type: array
          items:
            $ref: '#/components/schemas/Table'
          description: Tables or structure files, in any format that docs/files.md lists.
        options:
          type:
          - string
          - 'null'
          description: The rest of the JSON body, and any TableOptions.
    Warning:
      type: object
      required:
      - code
      - detail
      properties:
        code:
          type: string
          description: A stable name in snake case, such as `desalted`.
        detail:
          type: string
    WeighOut:
      type: object
      required:
      - rank
      - topology
      - cage_formula
      - cage_mmol
      - cage_mg
      - amine
      - aldehyde
      - warnings
      properties:
        rank:
          type: integer
          format: int64
          description: The result's `rank`, or its `row` in a cages job.
          minimum: 0
        topology:
          $ref: '#/components/schemas/Topology'
        cage_formula:
          type: string
        cage_mmol:
          type: number
          format: double
        cage_mg:
          type: number
          format: double
          description: At full yield.
        amine:
          $ref: '#/components/schemas/Portion'
        aldehyde:
          $ref: '#/components/schemas/Portion'
        base:
          oneOf:
          - $ref: '#/components/schemas/Base'
            description: Null unless a precursor is a salt of an acid.
          - type: 'null'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    WeighOutPage:
      allOf:
      - $ref: '#/components/schemas/Page'
      - type: object
        required:
        - results
        properties:
          results:
            type: array
            items:
              $ref: '#/components/schemas/WeighOut'
  securitySchemes:
    key:
      type: http
      scheme: bearer
security:
- {}
- key: []
