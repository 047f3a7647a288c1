with versions as (

    select * from {{ ref('snap_episodes') }}

)

select
    episode_id,
    show_id,
    count(*) as versions,
    bool_or(dbt_valid_to is null) as is_on_offer,
    max(duration_seconds) filter (where dbt_valid_to is null) as duration_seconds
from versions
group by episode_id, show_id
