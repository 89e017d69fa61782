# Made by `dendrum openapi`. Do not edit.
openapi: 3.1.0
info:
  description: 'Upload a table to `/v1/datasets`, send a spec to `/v1/clusterings`, and wait for the job. Its `result` names
    a clustering, which has labels, indices and named profiles, and a tree, which can be cut again.


    Errors are RFC 9457 problems. Unknown fields and query parameters are refused. A number that is not finite is `null`.


    Once the service has keys, send one as `Authorization: Bearer KEY`. It sees only its own workspace.'
  license:
    name: BSD-3-Clause
    identifier: BSD-3-Clause
  title: Dendrum
  version: 0.1.0
tags:
- name: datasets
  description: Tables. A dataset never changes.
- name: clusterings
  description: Specs in, results out.
- name: jobs
  description: Work that is queued, running or over.
- name: clusters
  description: What each cluster of a clustering is like, and what it is called.
- name: trees
  description: Hierarchies, which can be cut again.
- name: sweeps
  description: Many clusterings of a dataset, ranked.
- name: checks
  description: How far a clustering can be trusted.
- name: assignments
  description: Where new rows belong.
- name: projections
  description: 'A clustering''s rows on a few axes: PCA, t-SNE and factor analysis.'
- name: plots
  description: A clustering's plots and its report.
- name: algorithms
  description: The catalogue of methods.
- name: access
  description: What your key may do.
- name: health
  description: For probes and load balancers.
- name: metrics
  description: For Prometheus.
paths:
  /v1/datasets:
    post:
      parameters:
      - in: query
        name: kind
        description: What the file holds.
        schema:
          type: string
          enum:
          - table
          - distances
          - similarities
          - baskets
        required: false
      - in: query
        name: id_column
        description: The column that names the rows. It enters no distance.
        schema:
          type: string
        required: false
      - in: query
        name: types
        description: 'Types to use in place of the inferred ones: `zip:categorical,size:S<M<L`.'
        schema:
          type: string
        required: false
      - in: query
        name: format
        description: By default, the content decides.
        schema:
          type: string
          enum:
          - csv
          - json
          - jsonl
          - parquet
          - arrow
          - xlsx
        required: false
      - in: query
        name: encoding
        description: By default the request's charset, or UTF-8.
        schema:
          type: string
        required: false
      - in: query
        name: separator
        description: 'Between a CSV''s fields: `comma`, `semicolon`, `tab`, `pipe`, `space` or a mark.'
        schema:
          type: string
        required: false
      - in: query
        name: decimal
        description: 'Before the decimals: `point` or `comma`.'
        schema:
          type: string
          enum:
          - .
          - ','
        required: false
      - in: query
        name: dates
        description: How to read 03/04/2026.
        schema:
          type: string
          enum:
          - day_first
          - month_first
        required: false
      - in: query
        name: header
        description: Whether the table's first row names the columns.
        schema:
          type: boolean
        required: false
      - in: query
        name: skip_rows
        description: The lines above the table.
        schema:
          type: integer
          minimum: 0
          maximum: 10000
        required: false
      - in: query
        name: skip_footer
        description: The filled lines below the table.
        schema:
          type: integer
          minimum: 0
          maximum: 100
        required: false
      - in: query
        name: keep_totals
        description: Keep the rows that are totals or subtotals of others.
        schema:
          type: boolean
        required: false
      - in: query
        name: sheet
        description: 'A workbook''s sheet: its name, or its number from 0.'
        schema:
          type: string
        required: false
      - in: query
        name: orient
        description: 'What the outer keys of JSON objects within an object name: the columns, or the rows.'
        schema:
          type: string
          enum:
          - columns
          - index
        required: false
      - in: query
        name: item_separator
        description: Between the items of a basket that is one cell.
        schema:
          type: string
        required: false
      - in: query
        name: match_case
        description: Keep categories apart that differ only in letter case.
        schema:
          type: boolean
        required: false
      - in: query
        name: name
        description: By default, the file's.
        schema:
          type: string
          maxLength: 200
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
          headers:
            Location:
              $ref: '#/components/headers/Location'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Upload a table
      description: The body is the file itself, under any media type, or a multipart form with the file in `file`.
      tags:
      - datasets
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file:
                  type: string
                  format: binary
              required:
              - file
          text/csv:
            schema:
              type: string
              format: binary
          text/tab-separated-values:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
          application/gzip:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              type:
              - array
              - object
              description: 'A list of records, a list of lists, or `{"columns": [...], "rows": [[...]]}`.'
      operationId: create_dataset
      security:
      - key: []
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: Opaque. It comes with the `next` link.
        schema:
          type: string
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetPage'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List datasets, newest first
      tags:
      - datasets
      operationId: list_datasets
      security:
      - key: []
  /v1/datasets/{dataset_id}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a dataset's summary
      tags:
      - datasets
      operationId: get_dataset
      security:
      - key: []
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      parameters:
      - in: query
        name: cascade
        description: Also delete the jobs and results that use it.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '409':
          $ref: '#/components/responses/CONFLICT'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a dataset
      tags:
      - datasets
      operationId: delete_dataset
      security:
      - key: []
  /v1/datasets/{dataset_id}/rows:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - in: query
        name: columns
        description: 'Only these columns: `a,b`, or repeat the parameter.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: limit
        description: Only so many rows, from the first.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rows'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Download the rows as they were sent
      tags:
      - datasets
      operationId: get_dataset_rows
      security:
      - key: []
    parameters:
    - in: path
      name: dataset_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - in: query
        name: dry_run
        description: Check the spec and forecast its cost; run nothing.
        schema:
          type: boolean
          default: false
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '200':
          description: A dry run
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClusteringSpec'
            example:
              dataset_id: ds_...
              algorithm:
                name: agnes
                linkage: ward
              k: 3
      summary: Start a clustering
      tags:
      - clusterings
      operationId: create_clustering
      security:
      - key: []
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: Opaque. It comes with the `next` link.
        schema:
          type: string
        required: false
      - in: query
        name: dataset_id
        schema:
          type: string
        required: false
      - in: query
        name: tag
        schema:
          type: string
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClusteringPage'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List clusterings, newest first
      tags:
      - clusterings
      operationId: list_clusterings
      security:
      - key: []
  /v1/clusterings/{clustering_id}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Clustering'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a clustering's sizes and indices
      tags:
      - clusterings
      operationId: get_clustering
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      parameters: []
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete a clustering
      description: Its tree goes too, unless another cut shares it. Its job stays.
      tags:
      - clusterings
      operationId: delete_clustering
      security:
      - key: []
  /v1/clusterings/{clustering_id}/labels:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labels'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Download each row's cluster
      tags:
      - clusterings
      operationId: get_labels
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/rows:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - in: query
        name: columns
        description: 'Only these columns: `a,b`, or repeat the parameter.'
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - in: query
        name: limit
        description: Only so many rows, from the first.
        schema:
          type: integer
          minimum: 1
          maximum: 9007199254740992
        required: false
      - in: query
        name: cluster
        description: Only this cluster's rows.
        schema:
          type: integer
          minimum: -1
          maximum: 2147483647
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rows'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Download the rows, with `cluster`, `cluster_name` and `silhouette`
      description: After these comes whatever else the algorithm knows of each row, such as its `role` or `density`.
      tags:
      - clusterings
      operationId: get_labelled_rows
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/jobs:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: Opaque. It comes with the `next` link.
        schema:
          type: string
        required: false
      - in: query
        name: ids
        schema:
          type: array
          maxItems: 250
          items:
            type: string
        required: false
        explode: false
        style: form
      - in: query
        name: tag
        schema:
          type: string
        required: false
      - in: query
        name: state
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        required: false
      - in: query
        name: dataset_id
        schema:
          type: string
        required: false
      - in: query
        name: parent_id
        description: List the children of this job, which are otherwise left out.
        schema:
          type: string
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List jobs, newest first
      tags:
      - jobs
      operationId: list_jobs
      security:
      - key: []
  /v1/jobs/{job_id}:
    get:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Poll a job, or wait for it
      tags:
      - jobs
      operationId: get_job
      security:
      - key: []
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/jobs/{job_id}/cancel:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cancel a job
      description: 'A job that has already ended stays as it is: read `state`.'
      tags:
      - jobs
      operationId: cancel_job
      security:
      - key: []
    parameters:
    - in: path
      name: job_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/clusters:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 1000
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: Opaque. It comes with the `next` link.
        schema:
          type: string
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProfilePage'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the profiles, by cluster
      tags:
      - clusters
      operationId: list_clusters
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/clusters/{cluster}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Profile'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a cluster's profile
      tags:
      - clusters
      operationId: get_cluster
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: cluster
      required: true
      schema:
        type: integer
    patch:
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Profile'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Naming'
      summary: Rename or describe a cluster
      tags:
      - clusters
      operationId: rename_cluster
      security:
      - key: []
  /v1/trees/{tree_id}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tree'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a tree's shape, and the cuts that it suggests
      tags:
      - trees
      operationId: get_tree
      security:
      - key: []
    parameters:
    - in: path
      name: tree_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/trees/{tree_id}/linkage:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
          - newick
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Linkage'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
            text/x-nh:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Download the merges, in SciPy's form or as Newick
      tags:
      - trees
      operationId: get_linkage
      security:
      - key: []
    parameters:
    - in: path
      name: tree_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/trees/{tree_id}/cut:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - in: query
        name: k
        description: The number of clusters. Give either this or `height`.
        schema:
          oneOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: string
            const: auto
        required: false
      - in: query
        name: height
        description: Undo the merges above this distance.
        schema:
          type: number
          minimum: 0.0
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Partition'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Cut the tree at once, and store nothing
      tags:
      - trees
      operationId: cut_tree
      security:
      - key: []
    parameters:
    - in: path
      name: tree_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/trees/{tree_id}/outliers:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: max_size
        description: So many rows may stand apart together. The default is 1% of them, from 1 to 5.
        schema:
          type: integer
          minimum: 1
          maximum: 1000000000
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Outliers'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Rank the rows that join late and alone
      tags:
      - trees
      operationId: get_outliers
      security:
      - key: []
    parameters:
    - in: path
      name: tree_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/trees/{tree_id}/cuts:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Cut'
            example:
              k: 4
      summary: Keep a cut as a clustering, with indices and profiles
      tags:
      - trees
      operationId: create_cut
      security:
      - key: []
    parameters:
    - in: path
      name: tree_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/sweeps:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - in: query
        name: dry_run
        description: Check the spec and forecast its cost; run nothing.
        schema:
          type: boolean
          default: false
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '200':
          description: A dry run
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Plan'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SweepSpec'
            example:
              dataset_id: ds_...
              algorithms:
              - name: agnes
                linkage:
                - ward
                - average
              k:
              - 2
              - 3
              - 4
      summary: Start a sweep
      description: With only `dataset_id`, it tries a set of algorithms that suits the data.
      tags:
      - sweeps
      operationId: create_sweep
      security:
      - key: []
  /v1/sweeps/{sweep_id}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SweepResult'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a sweep's ranking
      tags:
      - sweeps
      operationId: get_sweep
      security:
      - key: []
    parameters:
    - in: path
      name: sweep_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/stability:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Stability'
            example:
              resamples: 100
      summary: Test each cluster's stability across resamples
      description: The job's `result.clusters` has each cluster's mean Jaccard overlap.
      tags:
      - checks
      operationId: create_stability
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/compare/{other_id}:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Compare two clusterings of one dataset
      tags:
      - checks
      operationId: compare_clusterings
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: other_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/assign:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '200':
          description: For `rows`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assignment'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewRows'
            example:
              rows:
              - island: Biscoe
                bill_len: 47.5
                body_mass: null
      summary: Find the clusters of new rows
      tags:
      - assignments
      operationId: assign
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/assignments/{assignment_id}:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredAssignment'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Download the clusters of a dataset's rows
      tags:
      - assignments
      operationId: get_assignment
      security:
      - key: []
    parameters:
    - in: path
      name: assignment_id
      required: true
      schema:
        type: string
        minLength: 1
    delete:
      parameters: []
      responses:
        '204':
          description: No Content
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Delete an assignment. Its job stays
      tags:
      - assignments
      operationId: delete_assignment
      security:
      - key: []
  /v1/clusterings/{clustering_id}/projections:
    post:
      parameters:
      - in: query
        name: wait
        description: Hold the answer until the job ends, for at most so many seconds.
        schema:
          type: number
          default: 0.0
          minimum: 0.0
          maximum: 60.0
        required: false
      - $ref: '#/components/parameters/Idempotency-Key'
      responses:
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Projection'
            example:
              method: pca
      summary: Project the rows. The result replaces any earlier one by that method
      tags:
      - projections
      operationId: create_projection
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ProjectionList'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the projections that have been made
      tags:
      - projections
      operationId: list_projections
      security:
      - key: []
  /v1/clusterings/{clustering_id}/projections/{method}:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - csv
          - parquet
          - xlsx
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Projected'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a projection. As a file, it has only the points
      tags:
      - projections
      operationId: get_projection
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: method
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/plots:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlotList'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the kinds of plot that apply
      tags:
      - plots
      operationId: list_plots
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/plots/{kind}:
    get:
      parameters:
      - in: query
        name: format
        schema:
          type: string
          default: json
          enum:
          - json
          - svg
          - png
        required: false
      - in: query
        name: width
        description: In pixels. A PNG has twice as many.
        schema:
          type: integer
          default: 720
          minimum: 280
          maximum: 2000
        required: false
      - in: query
        name: variable
        description: A column to draw. Repeat it for each.
        schema:
          type: array
          items:
            type: string
        required: false
        explode: true
        style: form
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VegaLite'
            image/svg+xml:
              schema:
                type: string
            image/png:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get a plot as Vega-Lite, SVG or PNG
      tags:
      - plots
      operationId: get_plot
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
    - in: path
      name: kind
      required: true
      schema:
        type: string
        minLength: 1
  /v1/clusterings/{clustering_id}/report:
    get:
      parameters:
      - in: query
        name: download
        description: Make a browser save it, not show it.
        schema:
          type: boolean
          default: false
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            text/html:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: 'Get the report: one self-contained HTML file'
      tags:
      - plots
      operationId: get_report
      security:
      - key: []
    parameters:
    - in: path
      name: clustering_id
      required: true
      schema:
        type: string
        minLength: 1
  /v1/algorithms:
    get:
      parameters:
      - in: query
        name: limit
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: cursor
        description: Opaque. It comes with the `next` link.
        schema:
          type: string
        required: false
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlgorithmPage'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: List the algorithms, their parameters and when to choose each
      tags:
      - algorithms
      operationId: list_algorithms
      security:
      - key: []
  /v1/access:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Access'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get your workspace, your rights and how much of each quota is used
      tags:
      - access
      operationId: get_access
      security:
      - key: []
  /healthz:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Whether the API is alive
      tags:
      - health
      operationId: check_alive
  /readyz:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '503':
          $ref: '#/components/responses/SERVICE_UNAVAILABLE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Whether the database answers and a worker can take a job
      tags:
      - health
      operationId: check_ready
  /metrics:
    get:
      parameters:
      - $ref: '#/components/parameters/If-None-Match'
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
          headers:
            ETag:
              $ref: '#/components/headers/ETag'
        '304':
          description: Not Modified
        '401':
          $ref: '#/components/responses/NO_KEY'
        '403':
          $ref: '#/components/responses/NOT_ALLOWED'
        '422':
          $ref: '#/components/responses/UNPROCESSABLE_ENTITY'
        '429':
          $ref: '#/components/responses/TOO_MUCH'
        '503':
          $ref: '#/components/responses/NO_DATABASE'
        default:
          $ref: '#/components/responses/DEFAULT_ERROR'
      summary: Get the metrics of the whole service
      tags:
      - metrics
      operationId: get_metrics
      security:
      - key: []
components:
  schemas:
    Fault:
      type: object
      properties:
        pointer:
          type: string
          description: A JSON pointer to the field of the body.
        parameter:
          type: string
          description: The name of the query parameter.
        detail:
          type: string
      required:
      - detail
      additionalProperties: false
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
          description: What is wrong, and what to do.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
      required:
      - detail
      - status
      - title
      additionalProperties: false
    PaginationMetadata:
      type: object
      properties:
        total:
          type: integer
          description: Total number of items.
        total_pages:
          type: integer
          description: Total number of pages.
        first_page:
          type: integer
          description: First available page number.
        last_page:
          type: integer
          description: Last available page number.
        page:
          type: integer
          description: Current page number.
        previous_page:
          type: integer
          description: Previous page number.
        next_page:
          type: integer
          description: Next page number.
      additionalProperties: false
    Column:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
        missing:
          type: integer
        distinct:
          type:
          - integer
          - 'null'
          description: null when there are too many to count.
        min:
          type:
          - number
          - 'null'
        max:
          type:
          - number
          - 'null'
        mean:
          type:
          - number
          - 'null'
        std:
          type:
          - number
          - 'null'
        levels:
          type: array
          description: The words of an ordinal column, lowest first.
          items:
            type: string
        width:
          type: integer
          description: A vector's length, or the number of different items in the baskets.
        aliases:
          type: object
          description: The category that each other spelling was read as. null is missing.
          additionalProperties: {}
        missing_codes:
          type: array
          description: The numbers that were read as missing, such as -999.
          items:
            type: number
      required:
      - missing
      - name
      - type
      additionalProperties: true
    Dataset:
      type: object
      properties:
        id:
          type: string
        name:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        kind:
          type: string
        rows:
          type: integer
        distinct_rows:
          type:
          - integer
          - 'null'
          description: About how many rows differ, ids and classes aside. null under 1,000 rows.
        columns:
          type: array
          items:
            $ref: '#/components/schemas/Column'
        id_column:
          type:
          - string
          - 'null'
        read_as:
          type: object
          description: How the file was understood.
          additionalProperties: {}
        warnings:
          type: array
          items:
            type: string
      required:
      - columns
      - created_at
      - id
      - kind
      - name
      - read_as
      - rows
      - warnings
      additionalProperties: true
    DatasetPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Dataset'
        next:
          type:
          - string
          - 'null'
          description: The URL of the next page.
      required:
      - items
      - next
      additionalProperties: false
    Rows:
      type: object
      properties:
        rows:
          type: array
          items:
            type: object
            additionalProperties: {}
      required:
      - rows
      additionalProperties: false
    ClusteringSpec:
      type: object
      properties:
        k:
          oneOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: string
            const: auto
          description: The number of clusters. The default is "auto".
        height:
          type: number
          minimum: 0.0
          description: Cut the tree at this distance, instead of at k.
        algorithm:
          oneOf:
          - title: Agglomerative nesting
            description: 'The first thing to try: an exact tree that can be cut again at any k. Ward linkage finds compact
              groups, single linkage follows chains and shapes, and average linkage takes any distance.'
            type: object
            properties:
              name:
                type: string
                const: agnes
              linkage:
                type: string
                enum:
                - ward
                - centroid
                - median
                - single
                - complete
                - average
                - weighted
                description: The distance between two clusters. By default ward where it applies, else average.
            required:
            - name
            additionalProperties: false
          - title: Divisive analysis
            description: 'When the few large groups matter most: it builds its tree from the top, so the first splits see
              all rows. It takes any distance. Its time grows with the square of the rows.'
            type: object
            properties:
              name:
                type: string
                const: diana
            required:
            - name
            additionalProperties: false
          - title: BIRCH
            description: 'Compact groups in a table of any length: it reads the rows twice, and keeps only a summary. The
              tree is over subclusters, so it is an approximation of AGNES''s.'
            type: object
            properties:
              name:
                type: string
                const: birch
              threshold:
                type: number
                minimum: 0.0
                maximum: 1.0e+150
                description: A subcluster's greatest diameter. It starts here, by default at 0, and may grow.
              branching_factor:
                type: integer
                minimum: 3
                maximum: 1000
                description: The most entries in a node of the CF tree.
              max_subclusters:
                type: integer
                minimum: 2
                maximum: 1000000
                description: With more subclusters than this, the threshold grows.
              linkage:
                type: string
                enum:
                - ward
                - centroid
                - median
                - single
                - complete
                - average
                - weighted
                description: How the subclusters are clustered. By default ward.
              refine_passes:
                type: integer
                minimum: 0
                maximum: 100
                description: Passes that move each row to the nearest cluster mean. By default 1 for ward.
            required:
            - name
            additionalProperties: false
          - title: Two-Step
            description: Segments in a table of any length that mixes numbers and categories, as in SPSS. It picks k by an
              information criterion. Categories weigh heavily, so leave out those that should not define a segment.
            type: object
            properties:
              name:
                type: string
                const: two_step
              max_k:
                type: integer
                minimum: 1
                maximum: 1000
                description: 'The most clusters that `k: auto` considers. By default 15, and then 59.'
              criterion:
                type: string
                enum:
                - bic
                - aic
                description: 'What bounds k under `k: auto`. By default bic.'
              max_subclusters:
                type: integer
                minimum: 2
                maximum: 8192
                description: The most subclusters that the first step may leave.
            required:
            - name
            additionalProperties: false
          - title: CURE
            description: Groups that are long or differ in size, among outliers, in a table of any length. It clusters a sample,
              and gives every row to the nearest representative.
            type: object
            properties:
              name:
                type: string
                const: cure
              representatives:
                type: integer
                minimum: 1
                maximum: 1000
                description: The points that stand for a cluster. By default 10.
              shrink:
                type: number
                minimum: 0.0
                maximum: 1.0
                description: How far they move toward the cluster's mean, from 0 to 1. By default 0.3.
              sample_size:
                type: integer
                minimum: 2
                maximum: 2147483647
                description: The rows that are clustered. It may be the whole table.
              partitions:
                type: integer
                minimum: 1
                maximum: 1000
                description: Parts of the sample that are clustered apart at first.
              remove_outliers:
                type: boolean
                description: Whether clusters that grow slowly are dropped from the sample. By default true.
            required:
            - name
            additionalProperties: false
          - title: CHAMELEON
            description: For groups of any shape, size and density, also where they touch or lie in noise. It takes any distance,
              puts every row in a cluster, and gives a tree that can be cut again.
            type: object
            properties:
              name:
                type: string
                const: chameleon
              variant:
                type: string
                enum:
                - auto
                - classic
                description: auto, the default, is faster and finds more shapes. classic is the 1999 method.
              neighbors:
                type: integer
                minimum: 1
                maximum: 1000
                description: The nearest rows that each row is linked to.
              partitions:
                type: integer
                minimum: 1
                maximum: 2147483647
                description: The least number of parts. No cut of the tree divides a part.
              alpha:
                type: number
                minimum: 0.0
                maximum: 10.0
                description: How much closeness counts against interconnectivity. By default 2.
              min_interconnectivity:
                type: number
                minimum: 0.0
                description: 'For classic: merge only pairs with this relative interconnectivity or more.'
              min_closeness:
                type: number
                minimum: 0.0
                description: 'For classic: merge only pairs with this relative closeness or more.'
            required:
            - name
            additionalProperties: false
          - title: Robust clustering using links
            description: For categories, yes-or-no answers and shopping baskets. Rows that share many neighbours end up together,
              and rows that are like no others are noise.
            type: object
            properties:
              name:
                type: string
                const: rock
              theta:
                type: number
                minimum: 0.0
                maximum: 0.99
                description: The Jaccard similarity from which two rows are neighbours. By default one at which nine rows
                  in ten have enough of them.
              sample_size:
                type: integer
                minimum: 3
                maximum: 2147483647
                description: The rows that are merged, 5,000 by default. The others join the cluster in which they have the
                  most neighbours for its size.
              min_cluster_size:
                type: integer
                minimum: 1
                maximum: 2147483647
                description: Smaller clusters are noise, and do not count toward k. By default from the data.
            required:
            - name
            additionalProperties: false
          - title: Jarvis-Patrick
            description: 'Tight groups of different densities, in many dimensions or under any distance, such as chemical
              fingerprints. It has no noise, and one bridge of rows joins two groups: for noisy data take snn.'
            type: object
            properties:
              name:
                type: string
                const: jarvis_patrick
              neighbors:
                type: integer
                minimum: 1
                maximum: 1000
                description: The length of each row's list of nearest neighbours. By default 15 to 40.
              min_shared:
                type: integer
                minimum: 1
                maximum: 1000
                description: Two rows that list each other are a strong pair when the neighbours that they share, plus one,
                  come to this. By default the value that divides the rows best.
            required:
            - name
            additionalProperties: false
          - title: Shared nearest neighbours
            description: 'Clusters of different shapes and densities in noisy data with many dimensions. It suits spatio-temporal
              data: time series under the correlation metric, and positions under haversine.'
            type: object
            properties:
              name:
                type: string
                const: snn
              neighbors:
                type: integer
                minimum: 1
                maximum: 1000
                description: The length of each row's list of nearest neighbours. By default 15 to 40.
              min_shared:
                type: integer
                minimum: 1
                maximum: 1000
                description: Two rows that list each other are a strong pair when the neighbours that they share, plus one,
                  come to this. By default the value that divides the rows best.
              min_points:
                type: integer
                minimum: 1
                maximum: 2147483647
                description: A row is core when its strong pairs, plus itself, come to this. By default the value that divides
                  the rows best.
            required:
            - name
            additionalProperties: false
          - title: DBSCAN
            description: Clusters of any shape and about the same density, with noise between them. The fastest of the density
              methods, and the one to take when a radius has a meaning, such as 500 metres.
            type: object
            properties:
              name:
                type: string
                const: dbscan
              min_points:
                type: integer
                minimum: 1
                maximum: 10000
                description: The rows that make a neighbourhood dense, its own row included. By default 5 to 20.
              eps:
                type: number
                minimum: 0.0
                description: The radius of a neighbourhood. By default the knee of the k-distance curve, or less if that joins
                  groups.
            required:
            - name
            additionalProperties: false
          - title: OPTICS
            description: 'To see the density structure before choosing a radius: the reachability plot shows clusters of every
              density, and those within others, as valleys.'
            type: object
            properties:
              name:
                type: string
                const: optics
              min_points:
                type: integer
                minimum: 1
                maximum: 10000
                description: The rows that make a neighbourhood dense, its own row included. By default 5 to 20.
              max_eps:
                type: number
                minimum: 0.0
                description: Rows farther apart than this do not reach each other. By default there is no limit.
              eps:
                type: number
                minimum: 0.0
                description: Cut the plot at this height. Without `xi`, by default DBSCAN's `eps`.
              xi:
                type: number
                minimum: 0.0
                maximum: 1.0
                description: In place of a cut, take the innermost valleys whose sides change by this share.
            required:
            - name
            additionalProperties: false
          - title: HDBSCAN
            description: 'The first density method to try: clusters of any shape and of different densities, with noise, and
              no radius to choose.'
            type: object
            properties:
              name:
                type: string
                const: hdbscan
              min_points:
                type: integer
                minimum: 1
                maximum: 10000
                description: The rows that make a neighbourhood dense, its own row included. By default 5 to 20.
              min_cluster_size:
                type: integer
                minimum: 2
                maximum: 2147483647
                description: The fewest rows of a cluster. By default the square root of the number of rows, or less if a
                  smaller group stands apart. If only this is given, it is `min_points` too.
              min_eps:
                type: number
                minimum: 0.0
                description: Shorter distances count as this one. By default the spacing of values that repeat, unless `min_cluster_size`
                  is given.
              allow_single_cluster:
                type: boolean
                description: Whether a table with no groups in it is one cluster, and not noise. By default true, unless `min_cluster_size`
                  is given.
              keep_modes_apart:
                type: boolean
                description: Whether groups that a clear valley parts stay apart, even if their union lasts longer. By default
                  true, unless `min_cluster_size` is given.
            required:
            - name
            additionalProperties: false
          - title: DENCLUE
            description: 'Clusters as the peaks of a smooth density: it parts groups that touch or overlap, where the other
              density methods join them. It needs numeric columns.'
            type: object
            properties:
              name:
                type: string
                const: denclue
              bandwidth:
                type: number
                minimum: 0.0
                description: The standard deviation of the kernel. By default from the k-distance curve.
              min_density:
                type: number
                minimum: 0.0
                description: The density, in rows, under which a peak and its rows are noise. A row right at the peak counts
                  1. By default a fifth of the median density.
            required:
            - name
            additionalProperties: false
          - title: k-means
            description: Compact groups of similar spread, in tables of any size. It is the fastest way to k segments, and
              gives each one's centre.
            type: object
            properties:
              name:
                type: string
                const: kmeans
              init:
                type: string
                enum:
                - kmeans++
                - hierarchical
                description: 'The first start: greedy k-means++ (the default), or Ward''s clusters of a sample.'
              restarts:
                type: integer
                minimum: 1
                maximum: 10000
                description: 'The starts to try: 10. All but the first are by k-means++.'
              max_iterations:
                type: integer
                minimum: 1
                maximum: 100000
                description: 'The most iterations from one start: 300.'
            required:
            - name
            additionalProperties: false
          - title: Partitioning around medoids
            description: Compact groups under any distance, each with a real row as its example. Outliers sway it less than
              k-means. For up to about 100,000 rows.
            type: object
            properties:
              name:
                type: string
                const: pam
              restarts:
                type: integer
                minimum: 1
                maximum: 10000
                description: 'The starts to try: 10 up to 1,000 rows, then fewer, and 1 past 20,000.'
            required:
            - name
            additionalProperties: false
          - title: Clustering large applications
            description: Medoids under any distance, for tables too large for PAM, which it approximates from samples.
            type: object
            properties:
              name:
                type: string
                const: clara
              samples:
                type: integer
                minimum: 1
                maximum: 10000
                description: 'The samples to draw: 30.'
              sample_size:
                type: integer
                minimum: 2
                maximum: 2147483647
                description: 'The rows in a sample: 500, or 80 + 4 k if that is more.'
            required:
            - name
            additionalProperties: false
          - title: Clustering by randomised search
            description: Medoids under any distance, for tables too large for PAM. It judges swaps on all rows, and becomes
              PAM as `max_neighbors` grows.
            type: object
            properties:
              name:
                type: string
                const: clarans
              max_neighbors:
                type: integer
                minimum: 1
                maximum: 2147483647
                description: 'A search ends when so many rows in a row bring no gain: 250.'
              restarts:
                type: integer
                minimum: 1
                maximum: 10000
                description: 'The searches to make: 1.'
            required:
            - name
            additionalProperties: false
          - title: Bradley-Fayyad-Reina
            description: Compact, roughly Gaussian groups in a table that is too large for memory. It approximates k-means.
            type: object
            properties:
              name:
                type: string
                const: bfr
              confidence:
                type: number
                minimum: 0.0
                maximum: 1.0
                description: 'The share of a Gaussian cluster whose rows are summed up and forgotten: 0.99.'
            required:
            - name
            additionalProperties: false
          - title: Given labels
            description: To evaluate and profile groups that you already have, such as known classes or another tool's result.
            type: object
            properties:
              name:
                type: string
                const: given
              column:
                type: string
                description: The column of labels. -1 is noise; an empty cell is skipped.
            required:
            - name
            - column
            additionalProperties: false
          - type: string
            enum:
            - agnes
            - diana
            - birch
            - two_step
            - cure
            - chameleon
            - rock
            - jarvis_patrick
            - snn
            - dbscan
            - optics
            - hdbscan
            - denclue
            - kmeans
            - pam
            - clara
            - clarans
            - bfr
            - given
        name:
          type: string
          maxLength: 200
          description: Your own name for the job and its result.
        tags:
          type: array
          maxItems: 50
          description: Your own tags, for finding the job.
          items:
            type: string
            minLength: 1
            maxLength: 100
        columns:
          type: array
          minItems: 1
          maxItems: 100000
          description: The columns that make the distance. By default, all that are usable.
          items:
            type: string
        exclude:
          type: array
          maxItems: 100000
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          maxLength: 100000
          description: 'By column, instead of the dataset''s: numeric, ordinal, boolean, asymmetric, categorical, date, vector,
            identifier, text, or an order such as S<M<L.'
          additionalProperties:
            type: string
        truth:
          type: string
          description: A column of known classes, for the external indices.
        follows:
          type: string
          description: An earlier clustering's id. Matching clusters keep its numbers and names.
        metric:
          type: string
          default: auto
          enum:
          - auto
          - euclidean
          - manhattan
          - chebyshev
          - cosine
          - correlation
          - haversine
          - hamming
          - jaccard
          - gower
          description: The distance between two rows.
        scale:
          type: string
          default: auto
          enum:
          - auto
          - none
          - standard
          - minmax
          - robust
          description: How numeric columns are put on one scale. Profiles stay in your own units.
        transform:
          oneOf:
          - type: string
            enum:
            - auto
            - none
            - log
            - tame
            - range
          - type: object
            additionalProperties:
              type: string
              enum:
              - auto
              - none
              - log
              - tame
              - range
          description: 'Applied before `scale`: one for all, or by column. The default is "auto" with `scale: auto`, else
            "none".'
        weights:
          type: object
          maxLength: 100000
          description: By column; the default is 1.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000000000.0
        missing:
          type: string
          default: skip
          enum:
          - skip
          - impute
          - error
          description: What to do with a row's gaps.
        indices:
          type: array
          maxItems: 100
          description: The indices to compute. By default, all that apply.
          items:
            type: string
            enum:
            - silhouette
            - dunn
            - calinski_harabasz
            - connectivity
            - davies_bouldin
            - dbcv
            - rand
            - adjusted_rand
            - adjusted_mutual_information
            - purity
        exact_indices:
          type: boolean
          default: false
          description: Exact indices above 50,000 rows too.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: The same data, spec and seed give the same result.
        dataset_id:
          type: string
      required:
      - algorithm
      - dataset_id
      additionalProperties: false
    Cost:
      type: object
      properties:
        seconds:
          type: number
        memory_bytes:
          type: integer
      required:
      - memory_bytes
      - seconds
      additionalProperties: false
    Plan:
      type: object
      properties:
        spec:
          type: object
          description: With the defaults that the dataset's summary can settle.
          additionalProperties: {}
        cost:
          description: A forecast, good to within a small factor.
          $ref: '#/components/schemas/Cost'
        lane:
          type: string
          description: A `short` job has a slot that `long` ones leave free. It waits for them only if it needs more memory
            than they leave.
        warnings:
          type: array
          items:
            type: string
      required:
      - cost
      - lane
      - spec
      - warnings
      additionalProperties: false
    Progress:
      type: object
      properties:
        phase:
          type: string
        fraction:
          type: number
          description: Of the whole job, from 0 to 1.
      required:
      - fraction
      - phase
      additionalProperties: false
    JobResult:
      type: object
      properties:
        clustering_id:
          type: string
        sweep_id:
          type: string
        tree_id:
          type:
          - string
          - 'null'
        assignment_id:
          type: string
      additionalProperties: true
    Job:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
          description: '`clustering`, `cut`, `sweep`, `stability`, `assignment`, `projection`, or a child''s `..._part`.'
        name:
          type:
          - string
          - 'null'
        tags:
          type: array
          items:
            type: string
        dataset_id:
          type: string
        parent_id:
          type:
          - string
          - 'null'
          description: Of a child job.
        spec:
          type: object
          description: As submitted; once the job succeeds, with the values used.
          additionalProperties: {}
        state:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        attempt:
          type: integer
        progress:
          $ref: '#/components/schemas/Progress'
        created_at:
          type: string
          format: date-time
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        timings:
          type: object
          description: Seconds, by phase.
          additionalProperties:
            type: number
        result:
          anyOf:
          - $ref: '#/components/schemas/JobResult'
          - type: 'null'
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
      required:
      - attempt
      - created_at
      - dataset_id
      - error
      - finished_at
      - id
      - name
      - parent_id
      - progress
      - result
      - spec
      - started_at
      - state
      - tags
      - timings
      - type
      additionalProperties: false
    Index:
      type: object
      properties:
        value:
          type:
          - number
          - 'null'
        exact:
          type: boolean
        standard_error:
          type:
          - number
          - 'null'
          description: Of an estimate.
        better:
          type: string
          description: '`higher` or `lower`.'
        reason:
          type: string
          description: Why the value is null.
      required:
      - value
      additionalProperties: true
    Clustering:
      type: object
      properties:
        id:
          type: string
        dataset_id:
          type: string
        job_id:
          type: string
        tree_id:
          type:
          - string
          - 'null'
        name:
          type:
          - string
          - 'null'
        tags:
          type: array
          items:
            type: string
        created_at:
          type: string
          format: date-time
        spec:
          type: object
          description: With the values that were used.
          additionalProperties: {}
        k:
          type: integer
        sizes:
          type: array
          description: By number, with 0 where `follows` left a gap.
          items:
            type: integer
        noise_rows:
          type: integer
        skipped_rows:
          type: integer
        indices:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Index'
        details:
          type: object
          additionalProperties: {}
        warnings:
          type: array
          items:
            type: string
      required:
      - created_at
      - dataset_id
      - details
      - id
      - indices
      - job_id
      - k
      - name
      - noise_rows
      - sizes
      - skipped_rows
      - spec
      - tags
      - tree_id
      - warnings
      additionalProperties: false
    ClusteringPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Clustering'
        next:
          type:
          - string
          - 'null'
          description: The URL of the next page.
      required:
      - items
      - next
      additionalProperties: false
    Labels:
      type: object
      properties:
        labels:
          type: array
          description: By row. -1 is noise; null, a skipped row.
          items:
            type:
            - integer
            - 'null'
        ids:
          type: array
          description: By row, if the dataset has an `id_column`.
          items: {}
      required:
      - labels
      additionalProperties: false
    JobPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        next:
          type:
          - string
          - 'null'
          description: The URL of the next page.
      required:
      - items
      - next
      additionalProperties: false
    Profile:
      type: object
      properties:
        cluster:
          type: integer
          description: -1 is the noise.
        name:
          type: string
        description:
          type:
          - string
          - 'null'
        size:
          type: integer
        rule:
          type:
          - object
          - 'null'
          description: Its `text`, `conditions`, `precision` and `coverage`.
          additionalProperties: {}
        distinguishing:
          type: array
          description: The variables that set it apart, by `effect`.
          items:
            type: object
            additionalProperties: {}
        typical_rows:
          type: array
          description: Each has its `row`, `name` and any `id`.
          items:
            type: object
            additionalProperties: {}
        doubtful_rows:
          type: array
          description: Likewise, with its `silhouette`.
          items:
            type: object
            additionalProperties: {}
        estimated:
          type: array
          description: The fields that come from a sample.
          items:
            type: string
        variables:
          type: object
          description: 'By column, in your own units: `mean`, `std`, `min` and `max`, or the `shares` of categories.'
          additionalProperties:
            type: object
            additionalProperties: {}
      required:
      - cluster
      - description
      - name
      - size
      - variables
      additionalProperties: true
    ProfilePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Profile'
        next:
          type:
          - string
          - 'null'
          description: The URL of the next page.
      required:
      - items
      - next
      additionalProperties: false
    Naming:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          pattern: \s*\S
          description: null brings back the generated name.
        description:
          type:
          - string
          - 'null'
          maxLength: 10000
          description: Likewise.
      additionalProperties: false
    Suggestion:
      type: object
      properties:
        k:
          type: integer
        score:
          type:
          - number
          - 'null'
      required:
      - k
      - score
      additionalProperties: true
    Tree:
      type: object
      properties:
        id:
          type: string
        dataset_id:
          type: string
        created_at:
          type: string
          format: date-time
        leaves:
          type: integer
        rows:
          type: integer
          description: 'The rows that are in a leaf: all but the skipped ones.'
        max_k:
          type: integer
          description: The most clusters that a cut can give.
        min_k:
          type: integer
          description: The fewest clusters that a cut can give.
        min_cluster_size:
          type: integer
          description: Smaller branches are noise in every cut.
        forest_merges:
          type: integer
          description: How many of the last merges only complete a forest.
        height_kind:
          type: string
        monotonic:
          type: boolean
        coefficient:
          type:
          - number
          - 'null'
        suggested_k:
          type: array
          description: Best first.
          items:
            $ref: '#/components/schemas/Suggestion'
      required:
      - coefficient
      - created_at
      - dataset_id
      - forest_merges
      - height_kind
      - id
      - leaves
      - max_k
      - min_cluster_size
      - min_k
      - monotonic
      - rows
      - suggested_k
      additionalProperties: true
    Linkage:
      type: object
      properties:
        linkage:
          type: array
          description: '[a, b, height, size] a merge.'
          items:
            type: array
            items:
              type: number
        leaf_of_row:
          type: array
          description: Absent when leaf i is row i. null for a skipped row.
          items:
            type:
            - integer
            - 'null'
      required:
      - linkage
      additionalProperties: false
    Partition:
      type: object
      properties:
        labels:
          type: array
          description: By row. -1 is noise; null, a skipped row.
          items:
            type:
            - integer
            - 'null'
        ids:
          type: array
          description: By row, if the dataset has an `id_column`.
          items: {}
        k:
          type: integer
        sizes:
          type: array
          items:
            type: integer
      required:
      - k
      - labels
      - sizes
      additionalProperties: false
    Outlier:
      type: object
      properties:
        row:
          type: integer
        id:
          description: If the dataset has an `id_column`.
        height:
          type: number
          description: Where its branch joins more rows than `max_size`.
        size:
          type: integer
          description: The rows of that branch.
        score:
          type:
          - number
          - 'null'
          description: 1 is usual. Null if heights are ranks.
      required:
      - height
      - row
      - score
      - size
      additionalProperties: true
    Outliers:
      type: object
      properties:
        max_size:
          type: integer
        height_kind:
          type: string
        noise_rows:
          type: integer
          description: Rows that the algorithm kept out of the tree.
        items:
          type: array
          items:
            $ref: '#/components/schemas/Outlier'
        next:
          type:
          - string
          - 'null'
      required:
      - height_kind
      - items
      - max_size
      - next
      - noise_rows
      additionalProperties: true
    Cut:
      type: object
      properties:
        k:
          oneOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: string
            const: auto
          description: The number of clusters. The default is "auto".
        height:
          type: number
          minimum: 0.0
          description: Cut the tree at this distance, instead of at k.
      additionalProperties: false
    SweepSpec:
      type: object
      properties:
        k:
          oneOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: string
            const: auto
          - type: array
            items:
              oneOf:
              - type: integer
                minimum: 1
                maximum: 2147483647
              - type: string
                const: auto
            minItems: 1
            maxItems: 200
          description: For the algorithms that take it. The default is "auto".
        name:
          type: string
          maxLength: 200
          description: Your own name for the job and its result.
        tags:
          type: array
          maxItems: 50
          description: Your own tags, for finding the job.
          items:
            type: string
            minLength: 1
            maxLength: 100
        columns:
          type: array
          minItems: 1
          maxItems: 100000
          description: The columns that make the distance. By default, all that are usable.
          items:
            type: string
        exclude:
          type: array
          maxItems: 100000
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          maxLength: 100000
          description: 'By column, instead of the dataset''s: numeric, ordinal, boolean, asymmetric, categorical, date, vector,
            identifier, text, or an order such as S<M<L.'
          additionalProperties:
            type: string
        truth:
          type: string
          description: A column of known classes, for the external indices.
        metric:
          type: string
          default: auto
          enum:
          - auto
          - euclidean
          - manhattan
          - chebyshev
          - cosine
          - correlation
          - haversine
          - hamming
          - jaccard
          - gower
          description: The distance between two rows.
        scale:
          type: string
          default: auto
          enum:
          - auto
          - none
          - standard
          - minmax
          - robust
          description: How numeric columns are put on one scale. Profiles stay in your own units.
        transform:
          oneOf:
          - type: string
            enum:
            - auto
            - none
            - log
            - tame
            - range
          - type: object
            additionalProperties:
              type: string
              enum:
              - auto
              - none
              - log
              - tame
              - range
          description: 'Applied before `scale`: one for all, or by column. The default is "auto" with `scale: auto`, else
            "none".'
        weights:
          type: object
          maxLength: 100000
          description: By column; the default is 1.
          additionalProperties:
            type: number
            minimum: 0.0
            maximum: 1000000000000.0
        missing:
          type: string
          default: skip
          enum:
          - skip
          - impute
          - error
          description: What to do with a row's gaps.
        indices:
          type: array
          maxItems: 100
          description: The indices to compute. By default, all that apply.
          items:
            type: string
            enum:
            - silhouette
            - dunn
            - calinski_harabasz
            - connectivity
            - davies_bouldin
            - dbcv
            - rand
            - adjusted_rand
            - adjusted_mutual_information
            - purity
        exact_indices:
          type: boolean
          default: false
          description: Exact indices above 50,000 rows too.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: The same data, spec and seed give the same result.
        algorithms:
          type: array
          minItems: 1
          maxItems: 200
          description: By default, a set that suits the table.
          items:
            oneOf:
            - type: object
              properties:
                name:
                  type: string
                  enum:
                  - agnes
                  - diana
                  - birch
                  - two_step
                  - cure
                  - chameleon
                  - rock
                  - jarvis_patrick
                  - snn
                  - dbscan
                  - optics
                  - hdbscan
                  - denclue
                  - kmeans
                  - pam
                  - clara
                  - clarans
                  - bfr
                  - given
              required:
              - name
              description: As a clustering's `algorithm`, but any parameter may be a list, and it may have a `k` of its own.
            - type: string
              enum:
              - agnes
              - diana
              - birch
              - two_step
              - cure
              - chameleon
              - rock
              - jarvis_patrick
              - snn
              - dbscan
              - optics
              - hdbscan
              - denclue
              - kmeans
              - pam
              - clara
              - clarans
              - bfr
              - given
        dataset_id:
          type: string
      required:
      - dataset_id
      additionalProperties: false
    Candidate:
      type: object
      properties:
        clustering_id:
          type:
          - string
          - 'null'
          description: Null if it failed or was deleted.
        algorithm:
          type: object
          description: With the values that were used.
          additionalProperties: {}
        k:
          description: As found; or as asked for, if it failed.
        indices:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Index'
        rank:
          type:
          - integer
          - 'null'
          description: From 1. Null if it failed.
        score:
          type:
          - number
          - 'null'
          description: Higher is better.
        parts:
          type: object
          description: What the score is made of.
          additionalProperties:
            type: number
        reason:
          type:
          - string
          - 'null'
          description: Why it has that rank.
        error:
          type:
          - string
          - 'null'
      required:
      - algorithm
      - clustering_id
      - error
      - indices
      - k
      - parts
      - rank
      - reason
      - score
      additionalProperties: true
    SweepResult:
      type: object
      properties:
        id:
          type: string
        dataset_id:
          type: string
        job_id:
          type: string
        created_at:
          type: string
          format: date-time
        best:
          type:
          - string
          - 'null'
          description: The id of the best clustering.
        explanation:
          type: string
        warnings:
          type: array
          items:
            type: string
        ranking:
          type: object
          description: The method, scaling and metric of the scores.
          additionalProperties: {}
        items:
          type: array
          description: Best first.
          items:
            $ref: '#/components/schemas/Candidate'
      required:
      - best
      - created_at
      - dataset_id
      - explanation
      - id
      - items
      - job_id
      - ranking
      - warnings
      additionalProperties: true
    Stability:
      type: object
      properties:
        resamples:
          type: integer
          minimum: 2
          maximum: 1000
          description: By default 100, or as few as 20 where that would take over a minute.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: Of the resampling.
      additionalProperties: false
    Contingency:
      type: object
      properties:
        clusters:
          type: array
          description: One for each row of `counts`.
          items:
            type: integer
        other_clusters:
          type: array
          description: One for each column.
          items:
            type: integer
        counts:
          type:
          - array
          - 'null'
          description: Null past 250,000 cells. `cells` then lists [cluster, other cluster, rows].
          items:
            type: array
            items:
              type: integer
      required:
      - clusters
      - counts
      - other_clusters
      additionalProperties: true
    Match:
      type: object
      properties:
        cluster:
          type: integer
        other_cluster:
          type: integer
        rows:
          type: integer
          description: The rows in both.
        jaccard:
          type: number
      required:
      - cluster
      - jaccard
      - other_cluster
      - rows
      additionalProperties: true
    Comparison:
      type: object
      properties:
        rows:
          type: integer
          description: The rows that neither clustering skipped.
        adjusted_rand:
          type:
          - number
          - 'null'
        indices:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Index'
        contingency:
          $ref: '#/components/schemas/Contingency'
        matches:
          type: array
          items:
            $ref: '#/components/schemas/Match'
        unmatched:
          type: array
          items:
            type: integer
        other_unmatched:
          type: array
          items:
            type: integer
      required:
      - adjusted_rand
      - contingency
      - indices
      - matches
      - other_unmatched
      - rows
      - unmatched
      additionalProperties: true
    NewRows:
      type: object
      properties:
        rows:
          type: array
          items:
            oneOf:
            - type: object
            - type: array
              items: {}
          minItems: 1
          maxItems: 10000
          description: Records with the clustered columns, or lists of items. They are answered at once.
        dataset_id:
          type: string
          description: 'Instead of `rows`: a whole dataset, as a job.'
      additionalProperties: false
    Assignment:
      type: object
      properties:
        labels:
          type: array
          description: By row. -1 is noise; null, a skipped row.
          items:
            type:
            - integer
            - 'null'
        ids:
          type: array
          description: By row, if the dataset has an `id_column`.
          items: {}
        names:
          type: array
          description: Of each row's cluster.
          items:
            type:
            - string
            - 'null'
        distances:
          type: array
          description: To what `rule` names.
          items:
            type:
            - number
            - 'null'
        unusual:
          type: array
          description: Whether a row is unlike all clustered ones.
          items:
            type: boolean
        rule:
          type: string
          description: '`centre`, `likelihood`, `representative`, `medoid`, `core_row`, `neighbors`, `attractor` or `row`.'
        warnings:
          type: array
          items:
            type: string
      required:
      - distances
      - labels
      - names
      - rule
      - unusual
      - warnings
      additionalProperties: false
    StoredAssignment:
      type: object
      properties:
        labels:
          type: array
          description: By row. -1 is noise; null, a skipped row.
          items:
            type:
            - integer
            - 'null'
        ids:
          type: array
          description: By row, if the dataset has an `id_column`.
          items: {}
        names:
          type: array
          description: Of each row's cluster.
          items:
            type:
            - string
            - 'null'
        distances:
          type: array
          description: To what `rule` names.
          items:
            type:
            - number
            - 'null'
        unusual:
          type: array
          description: Whether a row is unlike all clustered ones.
          items:
            type: boolean
        rule:
          type: string
          description: '`centre`, `likelihood`, `representative`, `medoid`, `core_row`, `neighbors`, `attractor` or `row`.'
        warnings:
          type: array
          items:
            type: string
        dataset_id:
          type: string
        clustering_id:
          type: string
      required:
      - clustering_id
      - dataset_id
      - distances
      - labels
      - names
      - rule
      - unusual
      - warnings
      additionalProperties: false
    Projection:
      type: object
      properties:
        method:
          type: string
          enum:
          - pca
          - tsne
          - factor
        sample_size:
          type: integer
          default: 5000
          minimum: 100
          maximum: 100000
          description: A larger table is sampled by cluster.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 4294967295
          description: For the sample, and for t-SNE.
        components:
          type: integer
          minimum: 1
          maximum: 20
          description: For `pca`. The default is 2.
        factors:
          type: integer
          minimum: 1
          maximum: 20
          description: For `factor`. The default is the number of eigenvalues above 1, up to 10.
        perplexity:
          type: number
          minimum: 1.0
          maximum: 200.0
          description: For `tsne`. Default 30.
      required:
      - method
      additionalProperties: false
    ProjectionList:
      type: object
      properties:
        items:
          type: array
          description: Each has its `method`, `job_id` and `url`.
          items:
            type: object
            additionalProperties: {}
        next:
          type:
          - string
          - 'null'
      required:
      - items
      - next
      additionalProperties: true
    Points:
      type: object
      properties:
        rows:
          type: array
          items:
            type: integer
        ids:
          type: array
          description: If the dataset has an `id_column`.
          items: {}
        clusters:
          type: array
          items:
            type: integer
        coordinates:
          type: array
          description: By point, then by axis.
          items:
            type: array
            items:
              type: number
      required:
      - clusters
      - coordinates
      - rows
      additionalProperties: true
    Projected:
      type: object
      properties:
        method:
          type: string
        options:
          type: object
          description: With the values that were used.
          additionalProperties: {}
        exact:
          type: boolean
          description: False if all of this comes from a sample.
        rows:
          type: integer
        sampled_rows:
          type: integer
        warnings:
          type: array
          items:
            type: string
        axes:
          type: array
          items:
            type: string
        explained_variance:
          type:
          - array
          - 'null'
          description: Each axis's share.
          items:
            type: number
        variables:
          type: array
          items:
            type: string
        loadings:
          type:
          - array
          - 'null'
          description: By variable, then by axis.
          items:
            type: array
            items:
              type: number
        uniquenesses:
          type:
          - array
          - 'null'
          items:
            type: number
        clusters:
          type: array
          description: Each `cluster`'s mean `scores`, by axis.
          items:
            type: object
            additionalProperties: {}
        points:
          $ref: '#/components/schemas/Points'
      required:
      - axes
      - clusters
      - exact
      - method
      - options
      - points
      - rows
      - sampled_rows
      - variables
      - warnings
      additionalProperties: true
    PlotKind:
      type: object
      properties:
        kind:
          type: string
        title:
          type: string
        url:
          type: string
        ready:
          type: boolean
          description: False until a job has made its `projection`.
        projection:
          type:
          - string
          - 'null'
          description: The method that it draws.
        variables:
          type: boolean
          description: Whether it takes `variable`.
      required:
      - kind
      - projection
      - ready
      - title
      - url
      - variables
      additionalProperties: false
    PlotList:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/PlotKind'
        next:
          type:
          - string
          - 'null'
        colors:
          type: object
          description: By cluster number.
          additionalProperties:
            type: string
        variables:
          type: array
          description: What can be an axis, most telling first.
          items:
            type: string
      required:
      - colors
      - items
      - next
      - variables
      additionalProperties: false
    VegaLite:
      type: object
      properties:
        description:
          type: string
      required:
      - description
      additionalProperties: true
    Algorithm:
      type: object
      properties:
        name:
          type: string
        title:
          type: string
        use_when:
          type: string
        clusters_by:
          type: string
          description: '`tree`: by `k` or `height`. `k`: by `k`. `own`: it finds the number.'
        data:
          type: array
          description: The kinds of dataset that it takes.
          items:
            type: string
        metrics:
          type: array
          items:
            type: string
        schema:
          type: object
          description: The JSON Schema of a spec's `algorithm`.
          additionalProperties: {}
      required:
      - name
      - schema
      - title
      - use_when
      additionalProperties: true
    AlgorithmPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Algorithm'
        next:
          type:
          - string
          - 'null'
          description: The URL of the next page.
      required:
      - items
      - next
      additionalProperties: false
    Quota:
      type: object
      properties:
        used:
          type: integer
        limit:
          type: integer
      required:
      - limit
      - used
      additionalProperties: false
    Access:
      type: object
      properties:
        workspace:
          type: string
        key_id:
          type:
          - string
          - 'null'
          description: Null on a service without keys.
        read_only:
          type: boolean
        unfinished_jobs:
          $ref: '#/components/schemas/Quota'
        stored_bytes:
          $ref: '#/components/schemas/Quota'
      required:
      - key_id
      - read_only
      - stored_bytes
      - unfinished_jobs
      - workspace
      additionalProperties: false
    Health:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: false
  responses:
    UNPROCESSABLE_ENTITY:
      description: Unprocessable Entity
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    DEFAULT_ERROR:
      description: Default error response
      content: &id001
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    CONFLICT:
      description: Conflict
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    SERVICE_UNAVAILABLE:
      description: Service Unavailable
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NO_KEY:
      description: The key is missing, unknown or revoked.
      content: *id001
      headers:
        WWW-Authenticate:
          $ref: '#/components/headers/WWW-Authenticate'
    NOT_ALLOWED:
      description: The key is read-only; or there are no keys, and the request is from elsewhere.
      content: *id001
    TOO_MUCH:
      description: A rate or a quota is used up.
      content: *id001
      headers:
        Retry-After:
          $ref: '#/components/headers/Retry-After'
    NO_DATABASE:
      description: The database is away, or not migrated.
      content: *id001
      headers:
        Retry-After:
          $ref: '#/components/headers/Retry-After'
  parameters:
    If-None-Match:
      name: If-None-Match
      in: header
      description: An ETag that you hold. If it is still current, the answer is 304.
      schema:
        type: string
    Idempotency-Key:
      name: Idempotency-Key
      in: header
      description: The same request under the same key returns the same resource. Another request under it is a 422.
      schema:
        type: string
        minLength: 1
        maxLength: 255
  headers:
    ETag:
      description: The version of this answer.
      schema:
        type: string
    Location:
      description: The path of the new resource.
      schema:
        type: string
    Retry-After:
      description: The seconds to let pass before the next try, or before the next poll of an unfinished job.
      schema:
        type: string
    WWW-Authenticate:
      description: '`Bearer`.'
      schema:
        type: string
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: From `dendrum keys create`. Loopback with no keys needs none.
