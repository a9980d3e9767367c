sample team
