-- The open versions are today's episodes, and a version follows another only if its title or duration differs.

with versions as (

    select * from {{ ref('snap_episodes') }}

),

open_versions as (

    select * from versions
    where dbt_valid_to is null

)

select coalesce(episodes.episode_id, open_versions.episode_id) as episode_id
from {{ ref('stg_podcasts__episodes') }} as episodes
full join open_versions on episodes.episode_id = open_versions.episode_id
where
    episodes.title is distinct from open_versions.title
    or episodes.duration_seconds is distinct from open_versions.duration_seconds

union all

select later.episode_id
from versions as earlier
inner join versions as later
    on earlier.episode_id = later.episode_id and earlier.dbt_valid_to = later.dbt_valid_from
where earlier.title = later.title and earlier.duration_seconds = later.duration_seconds
