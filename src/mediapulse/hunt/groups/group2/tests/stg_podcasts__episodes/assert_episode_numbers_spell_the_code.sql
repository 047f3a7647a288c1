-- The season and the episode number, put together again, give the source's code.

select staged.episode_id
from {{ ref('stg_podcasts__episodes') }} as staged
inner join {{ source('podcasts', 'episodes') }} as sent on staged.episode_id = sent.episode_id
where sent.episode_code is distinct from 'S' || staged.season_number || 'E' || staged.episode_number
